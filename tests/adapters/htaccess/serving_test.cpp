#include <gtest/gtest.h>

#include "adapters/htaccess/site.hpp"

namespace foregate::htaccess {
namespace {

using Handler = Ruling::Handler;
using Names = std::vector<std::string>;

Ruling ruling_on(std::string_view url, std::string outer, std::string inner = {}) {
    Site site(std::move(outer));
    site.add("/sub/.htaccess", std::move(inner)).get(url);
    return site.ruling;
}

TEST(HtaccessHandlers, KnowsTheNamesOfPhp) {
    for (const char* rules : {
             "AddHandler application/x-httpd-ea-php81 .html",
             "AddHandler php5-script HTML",
             "AddType application/x-httpd-php .html",
             "ForceType application/x-httpd-php",
             "RemoveHandler .html\nAddType application/x-httpd-php .html",
             "<Files *.Html>\nSetHandler \"proxy:unix:/run/x.sock|fcgi://localhost\"\n</Files>",
         }) {
        const Ruling ruling = ruling_on("/a.Html", rules);
        EXPECT_EQ(ruling.handler, Handler::php) << rules;
        EXPECT_FALSE(ruling.php_is_off) << rules;
        EXPECT_EQ(ruling.media_type, "") << rules;
    }
    EXPECT_EQ(ruling_on("/a.php", "AddHandler fcgid-script .php").handler, Handler::usual);
}

TEST(HtaccessHandlers, CgiNeedsExecCgi) {
    const std::string mapped = "AddHandler cgi-script .pl\n";
    EXPECT_EQ(ruling_on("/a.pl", mapped).handler, Handler::cgi);
    EXPECT_TRUE(ruling_on("/a.pl", mapped).cgi_is_off);
    EXPECT_FALSE(
        ruling_on("/sub/a.pl", mapped + "Options +ExecCGI", "Options -Indexes").cgi_is_off);
    EXPECT_TRUE(ruling_on("/sub/a.pl", mapped + "Options All", "Options Indexes").cgi_is_off);
    EXPECT_FALSE(ruling_on("/a.php", "Options -ExecCGI").php_is_off);
    Site scripts(mapped);
    scripts.exec_cgi = true;
    scripts.get("/a.pl");
    EXPECT_FALSE(scripts.ruling.cgi_is_off);
}

TEST(HtaccessHandlers, ExecutionCanBeSwitchedOff) {
    for (const char* rules : {"SetHandler None", "SetHandler default-handler", "SetHandler No_Such",
                              "RemoveHandler .php", "RemoveType .php", "AddType text/plain .php",
                              "php_flag engine off", "<If true>\nphp_value engine 0\n</If>"}) {
        EXPECT_TRUE(
            ruling_on("/sub/a.php", "AddType application/x-httpd-php .php", rules).php_is_off)
            << rules;
        EXPECT_EQ(ruling_on("/sub/a.txt", "", rules).handler, Handler::usual) << rules;
    }
    EXPECT_FALSE(ruling_on("/sub/a.php", "php_flag engine off", "php_flag engine on").php_is_off);
}

TEST(HtaccessHandlers, SourceThatDoesNotRunIsNotSent) {
    const std::string mapped = "AddHandler php-script .htm\nAddHandler wsgi-script .py";
    EXPECT_EQ(ruling_on("/a.htm.jpg", mapped).handler, Handler::other);
    EXPECT_EQ(ruling_on("/a.py", mapped).handler, Handler::other);
    EXPECT_EQ(ruling_on("/a.txt", mapped).handled_suffixes, (Names{".htm", ".py"}));
    EXPECT_EQ(ruling_on("/sub/a.txt", mapped, "RemoveHandler py").handled_suffixes, Names{".htm"});
    EXPECT_EQ(
        ruling_on("/a.x.bak", "<Files *.x>\nSetHandler cgi-script\n</Files>").handled_suffixes,
        Names{".x"});
    EXPECT_EQ(ruling_on("/a.txt", "SetHandler guard\nAction guard /g.cgi").handler, Handler::other);
    EXPECT_EQ(ruling_on("/a.txt", "<If x>\nSetHandler php-script\n</If>").handler, Handler::other);
}

TEST(HtaccessHandlers, ChoosesMediaTypes) {
    EXPECT_EQ(ruling_on("/a.x", "AddType a/b x").media_type, "a/b");
    EXPECT_EQ(ruling_on("/a.x", "ForceType c/d\nAddType a/b x").media_type, "c/d");
    EXPECT_EQ(ruling_on("/sub/a.x", "ForceType c/d", "ForceType None").media_type, "");
    EXPECT_EQ(ruling_on("/a.x", "RewriteEngine On\nRewriteRule x - [T=e/f]").media_type, "e/f");
}

TEST(HtaccessDocuments, AreInheritedOneByOne) {
    const std::string outer = R"(
        DirectoryIndex a b
        DirectoryIndex c
        FallbackResource /index.php
        ErrorDocument 403 "Go away"
        ErrorDocument 404 /404.php
        ErrorDocument 500 https://example.net/
        Require all denied)";
    using Kind = Ruling::ErrorDocument::Kind;
    Ruling ruling = ruling_on("/sub/", outer);
    EXPECT_EQ(ruling.index, (Names{"a", "b", "c"}));
    EXPECT_EQ(ruling.fallback, "/index.php");
    ASSERT_EQ(ruling.error_documents.size(), 3U);
    EXPECT_EQ(ruling.error_documents[0].kind, Kind::text);
    EXPECT_EQ(ruling.error_documents[1].kind, Kind::path);
    EXPECT_EQ(ruling.error_documents[2].kind, Kind::url);

    ruling =
        ruling_on("/sub/", outer,
                  "DirectoryIndex disabled\nFallbackResource disabled\nErrorDocument 404 default");
    EXPECT_EQ(ruling.index, Names{});
    EXPECT_EQ(ruling.fallback, "");
    EXPECT_EQ(ruling.error_documents.size(), 2U);
}

TEST(HtaccessHeaders, EditTheHead) {
    Site site(R"(
        Header set A: "100%% new"
        Header add B 2
        Header append C 2
        Header merge C 1
        Header unset D
        Header setifempty B 3)");
    site.get("/a.txt");
    EXPECT_EQ(site.edited(ResponseHead(200, {{"a", "1"}, {"B", "1"}, {"C", "1"}, {"D", "1"}})),
              "B: 1\r\nA: 100% new\r\nB: 2\r\nC: 1, 2\r\n");
}

TEST(HtaccessHeaders, DependOnVariablesAndOnSuccess) {
    Site site(R"(
        SetEnvIf Request_URI ^/x(.*) rest=$1
        Header always set A %{rest}e env=rest
        Header set B 1 env=!rest
        Redirect gone /b.txt)");
    site.get("/x%0d%0a1");
    EXPECT_EQ(site.edited(), "A: %0d%0a1\r\n");
    site.get("/a.txt");
    EXPECT_EQ(site.edited(), "B: 1\r\n");
    site.get("/b.txt");
    EXPECT_EQ(site.edited(), "");
}

TEST(HtaccessEnvironment, ReachesTheScript) {
    Site site("SetEnv A \"1 2\"\nSetEnv B 1\nSetEnvIf Host (.*) C=$1\nSetEnvIf C org D");
    site.add("/sub/.htaccess", "UnsetEnv B").get("/sub/a.txt");
    EXPECT_EQ(site.variables, (cgi::Environment{{"A", "1 2"}, {"C", "example.org"}, {"D", "1"}}));
}

}  // namespace

}  // namespace foregate::htaccess
