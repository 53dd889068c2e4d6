#include <gtest/gtest.h>

#include <random>

#include "adapters/htaccess/site.hpp"
#include "protocols/requests.hpp"

namespace foregate::htaccess {
namespace {

using test::contains;

TEST(HtaccessParse, ReadsFilesAsPeopleSaveThem) {
    for (const char* text : {
             "<Files a.txt>\r\nRequire all denied\r\n</Files>\r\n",
             "# note\r<Files a.txt>\rRequire all denied\r</Files>",
             "\xef\xbb\xbf<Files a.txt>\nRequire all denied\n</Files>",
             "\t<FILES 'a.txt' >  \n  require\tall DENIED \n</files>\n\n",
             "<Files \"a.txt\">\nRequire \\\r\n all \\\n denied\n</Files>",
             "<Files ~ \"^a\\.txt$\">\nDeny from all\n</Files>",
             "<Files [a].t?t>\nDeny from all\n</Files>",
         }) {
        Site site(text);
        EXPECT_EQ(site.get("/a.txt"), "403") << text;
        EXPECT_EQ(site.get("/b.txt"), "200 /b.txt") << text;
    }
}

TEST(HtaccessParse, ABrokenFileRefusesAndNamesTheLine) {
    for (const char* line : {
             "<Files a>",
             "</Files>",
             "<Files a",
             "RewriteRule ( x",
             "RewriteRule a",
             "RewriteRule a b [L, R]",
             "RewriteRule a b [X]",
             "RewriteCond a b [L]",
             "RewriteEngine maybe",
             "RewriteBase sub",
             "Order deny, allow",
             "Deny all",
             "Deny from 1.2.3.999",
             "Deny from 10.1 # them",
             "Require all",
             "Require ip nowhere",
             "Require not ip 10.1",
             "<RequireAll>\n</RequireAll>",
             "Redirect /a b",
             "Options Fast",
             "ErrorDocument 404 not here",
             "Header set X",
             "\u00a0Deny from all",
             "Deny\u00a0from all",
         }) {
        Site site(ascii::concat("# one\r\n\r\n", line));
        EXPECT_EQ(site.get("/sub/a.txt"), "500") << line;
        EXPECT_TRUE(site.ruling.complaint.starts_with("/.htaccess:3: ")) << site.ruling.complaint;
    }
}

TEST(HtaccessParse, NamesUtf16AndUnreadableFiles) {
    EXPECT_TRUE(contains(remarks_on({"\xff\xfe#\0", 4}), "UTF-16"));
    EXPECT_TRUE(contains(remarks_on({"#\0\n\0", 4}), "UTF-16"));
    const auto rules = unreadable("f", "Permission denied");
    EXPECT_EQ(remarks(*rules).front(), "f: Permission denied");
}

TEST(HtaccessParse, LimitsNesting) {
    std::string text;
    for (int i = 0; i < 10000; ++i) text += "<If x>\n";
    EXPECT_TRUE(contains(remarks_on(text), "too deeply"));
}

TEST(HtaccessParse, ListsWhatIsSkipped) {
    EXPECT_EQ(remarks_on("ExpiresActive On\nOptions -Indexes\n<If x>\nHeader set A b\n</If>"),
              "f:1: ExpiresActive: it is skipped\nf:3: If: this section is skipped\n");
}

TEST(HtaccessParse, LooksLikeAUsualApache) {
    const auto holds = [](const std::string& name, std::string_view test) {
        return Site(ascii::concat("<", name, " ", test, ">\nDeny from all\n</", name, ">"))
                   .get("/a.txt") == "403";
    };
    for (const char* test : {"mod_rewrite.c", "rewrite_module", "mod_php.c", "!mod_php5.c"}) {
        EXPECT_TRUE(holds("IfModule", test)) << test;
    }
    for (const char* test : {"!mod_authz_core.c", "mod_access.c", "rewrite", "LiteSpeed"}) {
        EXPECT_FALSE(holds("IfModule", test)) << test;
    }
    for (const char* test : {">= 2.4", "> 2.4", "!< 2.3", "~ ^2\\.4", "/^2/"}) {
        EXPECT_TRUE(holds("IfVersion", test)) << test;
    }
    for (const char* test : {"< 2.4", "2.4", "<= 2.2.34"}) {
        EXPECT_FALSE(holds("IfVersion", test)) << test;
    }
}

TEST(HtaccessParse, MangledFilesNeverThrowOrMakeAnUnsafeAnswer) {
    constexpr auto lines = std::to_array<std::string_view>({
        "RewriteRule ^(.*)$ /$1?a=$1#$1 [R,NE]",
        "RewriteRule (.+) index.php?q=$1 [QSA,E=v:$1]",
        "RewriteCond %{QUERY_STRING} (.*) [OR]",
        "RewriteRule (.) %1$1 [C,S=1,T=$0]",
        "RedirectMatch 301 ^/(.*) /$1?$1",
        "Redirect /sub /",
        "SetEnvIf Request_URI (.*) v=$1",
        "Header always append X \"%{v}e %%\" env=v",
        "<Files ~ \"a\">\nAllow from 10.1/8\n</Files>",
        "<RequireAll>\nRequire not env v\nRequire all granted\n</RequireAll>",
        "<If x>\nSetEnv v 1\nAddHandler cgi-script a\n</If>",
        "ErrorDocument 404 /a",
    });
    constexpr std::string_view noise = " \t\r\n\\\"'<>/[]{}%$!?#=,:-a1\xff";
    constexpr auto targets = std::to_array<std::string_view>(
        {"/", "/a.txt?b=c", "/sub//x%0d%0ay%20z", "/%5cx%3f", "/a.txt//x"});
    // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
    std::mt19937 random(4);
    for (int i = 0; i < 2000; ++i) {
        std::string text;
        for (auto n = (random() % 4) + 1; n > 0; --n) {
            text.append(lines[random() % lines.size()]) += '\n';
        }
        for (auto n = random() % 3; n > 0; --n) {
            const std::size_t at = random() % text.size();
            text.replace(at, random() % 3, 1, noise[random() % noise.size()]);
        }
        SCOPED_TRACE(text);
        Site site("RewriteEngine On\n" + text);
        // A target is decoded again, which a rule's own stray % can make fail.
        test::refusal_of([&] { site.get(targets[random() % targets.size()]); });
        const Ruling& ruling = site.ruling;
        EXPECT_TRUE(std::ranges::all_of(ruling.target, [](char c) { return c > ' ' && c < 127; }));
        EXPECT_FALSE(ruling.target.starts_with("//") || ruling.target.starts_with("/\\"));
        EXPECT_TRUE(std::ranges::none_of(ruling.media_type, ascii::is_control));
        EXPECT_NO_THROW((void)site.edited());
    }
}

}  // namespace

}  // namespace foregate::htaccess
