#include <gtest/gtest.h>

#include "adapters/htaccess/site.hpp"
#include "protocols/requests.hpp"

namespace foregate::htaccess {
namespace {

using test::contains;

Site rewriting(std::string_view rules) { return Site(ascii::concat("RewriteEngine On\n", rules)); }

std::string get(std::string_view rules, std::string_view target, std::string_view fields = {}) {
    return rewriting(rules).get(target, fields);
}

TEST(HtaccessRewrite, SendsWhatIsMissingToAFrontController) {
    Site site = rewriting(R"(
        RewriteRule ^ - [E=TOKEN:%{HTTP:Authorization}]
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteCond %{REQUEST_URI} ^(.+)/$
        RewriteRule ^ %1 [R=301,L]
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteRule . index.php [L])");
    EXPECT_EQ(site.get("/a.txt"), "200 /a.txt");
    EXPECT_EQ(site.get("/post/1/?p=%41"), "301 /post/1?p=%41");
    EXPECT_EQ(site.get("/post/1?p=2", "Authorization: Bearer x\r\n"), "200 /index.php?p=2");
    EXPECT_EQ(site.variables["TOKEN"], "Bearer x");
    EXPECT_TRUE(contains(site.steps, ":9: RewriteRule: \"post/1\" becomes \"index.php\""));
    site.mount = "/blog";
    EXPECT_EQ(site.get("/blog/post"), "200 /blog/index.php");
}

TEST(HtaccessRewrite, OnlyTheDeepestFolderWithRulesCounts) {
    Site site = rewriting("RewriteRule ^(sub/)?a - [F]");
    EXPECT_EQ(site.add("/sub/.htaccess", "SetEnv a b").get("/sub/a.txt"), "403");
    EXPECT_EQ(site.add("/sub/.htaccess", "RewriteRule ^x a.txt").get("/sub/x"), "200 /sub/a.txt");
    EXPECT_EQ(site.add("/sub/.htaccess", "RewriteOptions Inherit").get("/sub/a.txt"), "403");
    site.add("/sub/.htaccess", "RewriteOptions Inherit\nRewriteRule ^a - [G]");
    EXPECT_EQ(site.get("/sub/a.txt"), "410");
    site.add("/sub/.htaccess", "RewriteOptions InheritBefore\nRewriteRule ^a - [G]");
    EXPECT_EQ(site.get("/sub/a.txt"), "403");
    site.add("/sub/.htaccess", "RewriteRule ^ - [G]");
    EXPECT_EQ(site.get("/sub/"), "410");
    EXPECT_EQ(site.get("/sub"), "200 /sub");
    EXPECT_EQ(Site("RewriteRule ^ - [F]").get("/a.txt"), "200 /a.txt");
}

TEST(HtaccessRewrite, HandsARequestDownThroughFolders) {
    Site site = rewriting("RewriteRule (.*) web/$1 [L]");
    site.add("/web/index.php").add("/web/.htaccess", R"(
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteRule ^(.*)$ index.php?url=$1 [QSA,L])");
    EXPECT_EQ(site.get("/x/y?z=1"), "200 /web/index.php?url=x/y&z=1");
}

TEST(HtaccessRewrite, PrefixesARelativeTarget) {
    EXPECT_EQ(get("RewriteBase /sub\nRewriteRule ^x a.txt", "/x"), "200 /sub/a.txt");
    EXPECT_EQ(get("RewriteBase /sub\nRewriteRule ^x a.txt [R]", "/x"), "302 /sub/a.txt");
    EXPECT_EQ(get("RewriteBase /sub\nRewriteRule ^x /a.txt", "/x"), "200 /a.txt");
    EXPECT_EQ(get("RewriteRule ^x %{DOCUMENT_ROOT}/a.txt", "/x"), "200 /a.txt");
}

TEST(HtaccessRewrite, LaterRulesSeeTheExtraPathAgain) {
    EXPECT_EQ(get("RewriteRule ^x/ y\nRewriteRule ^y/z$ a.txt", "/x/z"), "200 /a.txt");
    EXPECT_EQ(get("RewriteRule ^x/ y [DPI]\nRewriteRule ^y$ a.txt", "/x/z"), "200 /a.txt");
}

TEST(HtaccessRewrite, DropsARewriteToTheSameFileButNotItsQuery) {
    EXPECT_EQ(get("RewriteRule ^ index.php", "/x"), "200 /index.php");
    EXPECT_EQ(get("RewriteRule ^ index.php?a=1", "/index.php/x"), "200 /index.php/x?a=1");
    EXPECT_EQ(get("RewriteRule ^ /index.php", "/x"), "500");
    EXPECT_EQ(get("RewriteRule ^ /index.php [END]", "/x"), "200 /index.php");
}

TEST(HtaccessRewrite, FlagsSteerThePass) {
    EXPECT_EQ(get("RewriteRule ^a - [S=1]\nRewriteRule ^ - [F]\nRewriteRule ^ - [G]", "/a"), "410");
    EXPECT_EQ(get("RewriteRule ^x - [chain]\nRewriteRule ^ - [F]", "/a.txt"), "200 /a.txt");
    EXPECT_EQ(get("RewriteRule ^A - [C,nocase]\nRewriteRule ^ - [forbidden]", "/a.txt"), "403");
    EXPECT_EQ(get("RewriteRule (.*)-(.*) $1$2 [N]", "/a-.t-x-t"), "200 /a.txt");
    EXPECT_EQ(get("RewriteRule ^x a.txt [PT]\nRewriteRule ^x - [F]", "/x"), "200 /a.txt");
    EXPECT_EQ(get("RewriteRule !^b - [R=404]", "/a.txt"), "404");
}

TEST(HtaccessRewrite, EndsARuleThatLoops) {
    EXPECT_EQ(get("RewriteRule ^ - [N]", "/x"), "500");
    EXPECT_EQ(get("RewriteRule (.*) $1$1 [N]", "/x"), "500");
}

TEST(HtaccessRewrite, TestsConditions) {
    const auto holds = [](const std::string& condition) {
        return get("RewriteCond " + condition + "\nRewriteRule ^(a) - [F]", "/a.txt?n=12",
                   "User-Agent: Some Bot\r\n") == "403";
    };
    for (const char* condition : {
             "%{HTTP_USER_AGENT} some\\ bot [NC]",
             "%{HTTP:user-agent} \"=Some Bot\"",
             "%{HTTP_REFERER} =\"\"",
             "%{THE_REQUEST} ^GET\\s/a.txt\\?n=12\\sHTTP/1.1$",
             "%{DOCUMENT_ROOT}/$1.txt -s",
             "%{REQUEST_FILENAME} !-l",
             "%{HTTPS} !=on",
             "12 -gt9",
             "aa >b",
             "%{NO_SUCH} ^$",
             "%{TIME_YEAR} >2000",
             "%{ENV:REDIRECT_STATUS} ^$",
             "a b [OR]\nRewriteCond a a [OR]\nRewriteCond a c",
             "a b [OR]",
             "%{QUERY_STRING} n=(.*)\nRewriteCond x !(y)\nRewriteCond %1 (2)\nRewriteCond %1 =2",
         }) {
        EXPECT_TRUE(holds(condition)) << condition;
    }
    for (const char* condition : {"%{REQUEST_FILENAME} -d", "%{REQUEST_METHOD} =get", "3 -le2",
                                  "a a [OR]\nRewriteCond a b\nRewriteCond a c"}) {
        EXPECT_FALSE(holds(condition)) << condition;
    }
}

TEST(HtaccessRewrite, KeepsReplacesOrDropsTheQuery) {
    EXPECT_EQ(get("RewriteRule ^x index.php?a", "/x?b"), "200 /index.php?a");
    EXPECT_EQ(get("RewriteRule ^x index.php?a [QSA]", "/x"), "200 /index.php?a");
    EXPECT_EQ(get("RewriteRule ^x index.php?", "/x?b"), "200 /index.php");
    EXPECT_EQ(get("RewriteRule ^x index.php [QSD]", "/x?b"), "200 /index.php");
    EXPECT_EQ(get("RewriteRule ^x(.*) index.php?q=$1 [B]", "/xa%20%26.b"),
              "200 /index.php?q=a+%26%2eb");
}

TEST(HtaccessRewrite, EscapesRedirects) {
    EXPECT_EQ(get("RewriteRule ^x(.*) /y$1 [R]", "/x%20%25%C3%A9"), "302 /y%20%25%c3%a9");
    EXPECT_EQ(get("RewriteRule ^x /y#z [R=permanent]", "/x"), "301 /y%23z");
    EXPECT_EQ(get("RewriteRule ^x /y?a=\\%41#z [R,NE]", "/x"), "302 /y?a=%41#z");
    EXPECT_EQ(get("RewriteRule ^x /y?a=1 [R,QSA]", "/x?b=%41"), "302 /y?a=1&b=%2541");
    EXPECT_EQ(get("RewriteRule ^ https://%{HTTP_HOST}%{REQUEST_URI}", "/x?y"),
              "302 https://example.org/x?y");
    EXPECT_EQ(get("RewriteRule ^x http://example.org/a.txt", "/x"), "302 http://example.org/a.txt");
}

TEST(HtaccessRewrite, AClientCannotShapeTheTarget) {
    EXPECT_EQ(get("RewriteRule ^x(.*) $1.txt [END]", "/xa.php%3f"), "200 /a.php%3f.txt");
    EXPECT_EQ(get("RewriteRule ^x(.*) index.php?$1", "/xa%20%0a%23"), "200 /index.php?a%20%0a%23");
    EXPECT_EQ(get("RewriteRule ^x(.*) /$1 [R,NE]", "/x/example.net%0d"), "302 /example.net%0d");
    EXPECT_EQ(get("RewriteRule ^x(.*) /$1 [R,NE]", "/x%5cexample.net"), "302 /%5cexample.net");
}

TEST(HtaccessRewrite, WhatCannotBeEvaluatedDeniesWhatItsPatternMatches) {
    for (const char* rules : {
             "RewriteRule ^a ${map:x}",
             "RewriteCond expr \"false\"\nRewriteRule ^a - [F]",
             "RewriteCond %{LA-U:REMOTE_USER} x\nRewriteRule ^a b.txt",
             "RewriteRule ^a /b.txt [P]",
             R"(RewriteCond expr false
                RewriteRule ^ - [E=v]
                RewriteCond %{ENV:v} x
                RewriteRule ^a - [F])",
         }) {
        Site site = rewriting(rules);
        EXPECT_EQ(site.get("/a.txt"), "403") << rules;
        EXPECT_TRUE(site.ruling.complaint.starts_with("/.htaccess:")) << rules;
        EXPECT_EQ(site.get("/b.txt"), "200 /b.txt") << rules;
    }
}

TEST(HtaccessRewrite, LimitsTheWorkOfAMatch) {
    Site site = rewriting("RewriteRule ^(a|aa)+$ - [G]");
    EXPECT_EQ(site.get("/" + std::string(80, 'a') + "b"), "403");
    EXPECT_TRUE(
        contains(site.ruling.complaint, ":2: RewriteRule: its pattern takes too much work"));
    EXPECT_EQ(site.get("/" + std::string(4000, 'a')), "410");
}

TEST(HtaccessRedirect, MatchesWholeSegmentsAndKeepsTheRest) {
    Site site("Redirect 301 /old https://example.net/new\nRedirect gone /b.txt\nRedirect /up /");
    EXPECT_EQ(site.get("/old/a%20b?c"), "301 https://example.net/new/a%20b?c");
    EXPECT_EQ(site.get("/older"), "200 /older");
    EXPECT_EQ(site.get("/b.txt"), "410");
    EXPECT_EQ(site.get("/up/example.net"), "302 /example.net");
}

TEST(HtaccessRedirect, MatchesPatterns) {
    Site site("RedirectMatch 404 /\\.git\nRedirectMatch ^/x(.*) /y$1?z\nRedirectMatch ^/n /m#top");
    EXPECT_EQ(site.get("/sub/.git/HEAD"), "404");
    EXPECT_EQ(site.get("/x%20?q"), "302 /y%20?z");
    EXPECT_EQ(site.get("/n"), "302 /m#top");
    EXPECT_EQ(site.add("/sub/.htaccess", "Redirect 403").get("/sub/.git"), "403");
}

TEST(HtaccessRedirect, BeatsAnInternalRewriteOnly) {
    EXPECT_EQ(get("RewriteRule ^x a.txt [L]\nRedirect /x /y", "/x"), "302 /y");
    EXPECT_EQ(get("Redirect /x /y\nRewriteRule ^x /z [R]", "/x"), "302 /z");
}

}  // namespace

}  // namespace foregate::htaccess
