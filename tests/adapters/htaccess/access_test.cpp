#include <gtest/gtest.h>

#include "adapters/htaccess/site.hpp"
#include "protocols/requests.hpp"

namespace foregate::htaccess {
namespace {

using test::contains;

std::string basic(std::string_view rules) {
    return ascii::concat("AuthType Basic\nAuthName \"The club\"\nAuthUserFile /srv/users\n", rules);
}

std::string status(Site& site, std::string_view start = "GET /a.txt",
                   std::string_view fields = {}) {
    return site.ask(start, fields).substr(0, 3);
}

std::string status(std::string rules, std::string user = {}, std::string_view method = "GET") {
    Site site(std::move(rules));
    site.user = std::move(user);
    return status(site, ascii::concat(method, " /a.txt"));
}

TEST(HtaccessAccess, MatchesAddressesInEveryForm) {
    for (const std::string form : {"127.0.0.1", "127", "127.0.", "127.0.0.0/9",
                                   "127.0.0.0/255.255.0.0", "10.1 ::2 127.0.0"}) {
        EXPECT_EQ(status("Require ip " + form), "200") << form;
        EXPECT_EQ(status("Deny from " + form), "403") << form;
    }
    EXPECT_EQ(status("Require ip 12 127.1 127.0.0.2/31"), "403");
    Site site("Require local\nRequire ip 2001:db8::/32");
    EXPECT_EQ(status(site), "200");
    site.client = "2001:db8::7";
    EXPECT_EQ(status(site), "200");
    site.client = "192.0.2.1";
    EXPECT_EQ(status(site), "403");
}

TEST(HtaccessAccess, CombinesGroups) {
    EXPECT_EQ(status("Require all denied\nRequire method GET"), "200");
    EXPECT_EQ(status("<RequireAll>\nRequire all granted\nRequire not ip 127\n</RequireAll>"),
              "403");
    EXPECT_EQ(status("<RequireAll>\nRequire all granted\nRequire not ip 10\n</RequireAll>"), "200");
    EXPECT_EQ(status("<RequireAll>\nRequire not ip 10\n</RequireAll>"), "403");
    EXPECT_EQ(status("<RequireAll>\nRequire local\n<RequireNone>\nRequire ip 10\nRequire ip 127\n"
                     "</RequireNone>\n</RequireAll>"),
              "403");
}

TEST(HtaccessAccess, OrderDecidesBetweenAllowAndDeny) {
    EXPECT_EQ(status("Deny from all\nAllow from 127"), "200");
    EXPECT_EQ(status("Order Allow,Deny\nDeny from all\nAllow from 127"), "403");
    EXPECT_EQ(status("Order Allow,Deny"), "403");
    EXPECT_EQ(status("Order Mutual-failure\nAllow from all"), "200");
}

TEST(HtaccessAccess, BothSyntaxesMustAgreeUnlessEitherSatisfies) {
    EXPECT_EQ(status("Deny from all\nRequire all granted"), "403");
    EXPECT_EQ(status("Allow from all\nRequire all denied"), "403");
    EXPECT_EQ(status("Allow from all\nRequire all denied\nSatisfy any"), "200");
    EXPECT_EQ(status("Deny from all\nSatisfy any"), "200");
    EXPECT_EQ(status(basic("Require valid-user\nDeny from all\nSatisfy any")), "401");
    EXPECT_EQ(status(basic("Require valid-user\nDeny from all\nSatisfy any"), "ann"), "200");
    EXPECT_EQ(status(basic("Require valid-user\nDeny from all"), "ann"), "403");
}

TEST(HtaccessAccess, ASubfolderReplacesEachSyntaxAsAWhole) {
    const auto below = [](std::string outer, std::string inner) {
        return status(Site(std::move(outer)).add("/sub/.htaccess", std::move(inner)),
                      "GET /sub/a.txt");
    };
    EXPECT_EQ(below("Require all denied", "SetEnv a b"), "403");
    EXPECT_EQ(below("Require all denied", "Require all granted"), "200");
    EXPECT_EQ(below("Require all denied", "Allow from all"), "403");
    EXPECT_EQ(below("Deny from all", "Require all granted"), "403");
    EXPECT_EQ(below("Deny from all", "Deny from 10"), "200");
    EXPECT_EQ(below("Require all denied", "AuthMerging And\nRequire local"), "403");
    EXPECT_EQ(below("Require local", "AuthMerging Or\nRequire ip 10"), "200");
    EXPECT_EQ(below("Require all denied", "AuthMerging Off"), "200");
    EXPECT_EQ(below("<Files *.txt>\nRequire all denied\n</Files>", "Require all granted"), "403");
    EXPECT_EQ(below(basic(""), "Require valid-user"), "401");
    EXPECT_EQ(below("<Limit POST>\nRequire local\n</Limit>", "AuthMerging Or\nRequire ip 10"),
              "403");
}

TEST(HtaccessAccess, FilesSeesTheFileAndNotItsExtraPath) {
    Site site("<FilesMatch \\.php$>\nRequire all denied\n</FilesMatch>");
    EXPECT_EQ(site.get("/index.php/x.txt"), "403");
    EXPECT_EQ(site.get("/missing.php"), "403");
    EXPECT_EQ(status("<Files *>\nDeny from all\n<Files a.txt>\nAllow from all\n</Files>\n</Files>"),
              "403");
}

TEST(HtaccessAccess, LimitNarrowsRulesToMethods) {
    EXPECT_EQ(status("<Limit GET>\nRequire all denied\n</Limit>", "", "HEAD"), "403");
    EXPECT_EQ(status("<Limit GET>\nRequire all denied\n</Limit>", "", "POST"), "200");
    EXPECT_EQ(status("<LimitExcept GET>\nDeny from all\n</LimitExcept>"), "200");
    EXPECT_EQ(status("<LimitExcept GET>\nDeny from all\n</LimitExcept>", "", "POST"), "403");
    EXPECT_EQ(status("<Limit POST>\nOrder allow,deny\n</Limit>"), "200");
    EXPECT_EQ(status("Require all denied\n<Limit POST>\nRequire local\n</Limit>"), "403");
}

TEST(HtaccessAccess, AuthenticatesUsersAndGroups) {
    Site site(basic("AuthGroupFile /srv/site/groups\nRequire user ann\nRequire group staff"));
    site.add("/groups", "guests: cy\r\nstaff: dee bob\r\n");
    EXPECT_EQ(status(site), "401");
    EXPECT_EQ(site.ruling.realm, "The club");
    EXPECT_EQ(site.ruling.secret_files,
              (std::vector<std::string>{"/srv/users", "/srv/site/groups"}));
    for (const char* user : {"ann", "bob"}) {
        site.user = user;
        EXPECT_EQ(status(site), "200");
        EXPECT_EQ(site.ruling.user, user);
    }
    site.user = "cy";
    EXPECT_EQ(status(site), "401");
    EXPECT_EQ(status(basic("Require valid-user\nRequire local")), "200");
    EXPECT_EQ(status(basic("Require user ann\nAuthzSendForbiddenOnFailure On"), "cy"), "403");
    EXPECT_EQ(
        status(basic("<RequireAll>\nRequire valid-user\nRequire not user cy\n</RequireAll>"), "cy"),
        "401");
    EXPECT_EQ(status("Require valid-user", "ann"), "500");
}

TEST(HtaccessAccess, SetEnvIfComesFirstAndSetEnvTooLate) {
    Site site("Deny from env=bad\nBrowserMatchNoCase ^bot bad\nSetEnvIf ^X-K yes !bad");
    EXPECT_EQ(status(site), "200");
    EXPECT_EQ(status(site, "GET /a.txt", "User-Agent: Bot\r\n"), "403");
    EXPECT_EQ(status(site, "GET /a.txt", "User-Agent: Bot\r\nX-Key: yes\r\n"), "200");
    EXPECT_EQ(status("SetEnvIf Request_URI txt$ ok\nRequire env OK"), "200");
    EXPECT_EQ(status("SetEnv ok 1\nRequire env ok"), "403");
}

TEST(HtaccessAccess, RefusesWithoutTlsAndOverTheBodyLimit) {
    Site site("SSLRequireSSL\nLimitRequestBody 5");
    EXPECT_EQ(status(site), "403");
    site.secure = true;
    EXPECT_EQ(status(site, "POST /a.txt", "Content-Length: 5\r\n"), "200");
    EXPECT_EQ(status(site, "POST /a.txt", "Content-Length: 6\r\n"), "413");
}

TEST(HtaccessAccess, WhatCannotBeEvaluatedDeniesWhereItCouldApply) {
    for (const char* rules : {
             "Require expr true",
             "Require host example.org",
             "Deny from example.org",
             "<RequireAll>\nRequire local\nRequire not host example.org\n</RequireAll>",
             "<If \"false\">\nRequire all denied\n</If>",
             "<IfDefine X>\nRedirect 404 /a.txt\n</IfDefine>",
             "<If \"false\">\nRewriteRule ^a - [F]\n</If>",
             "AuthType Digest\nRequire valid-user",
             "SetEnvIfExpr false bad\nDeny from env=bad",
             "GeoIPEnable On\nSetEnvIf GEOIP_COUNTRY_CODE XX bad\nDeny from env=bad",
             "<If \"false\">\nSetEnvIf Host . bad\n</If>\nDeny from env=bad",
         }) {
        Site site(ascii::concat("<Files a.txt>\n", rules, "\n</Files>"));
        EXPECT_EQ(status(site), "403") << rules;
        EXPECT_TRUE(site.ruling.complaint.starts_with("/.htaccess:")) << rules;
        EXPECT_EQ(status(site, "GET /b.txt"), "200") << rules;
    }
    EXPECT_EQ(status("Require host example.org\nRequire local"), "200");
    EXPECT_TRUE(contains(remarks_on("\nRequire expr true"), "f:2: Require: this \"expr\" test"));
}

}  // namespace

}  // namespace foregate::htaccess
