#include "foregate/adapters/site/source_names.hpp"

#include <gtest/gtest.h>

#include <array>

namespace foregate::site {
namespace {

TEST(SourceNames, DotfilesAreHiddenButForWellKnown) {
    for (const char* path : {"/.env", "/a/.git/config", "/.well-known/.a", "/.well-known2"}) {
        EXPECT_TRUE(has_hidden_segment(path)) << path;
    }
    for (const char* path : {"", "/", "/a.b/c.", "/.well-known/security.txt"}) {
        EXPECT_FALSE(has_hidden_segment(path)) << path;
    }
}

TEST(SourceNames, ScriptsAndTheirCopiesAreSource) {
    for (const char* name : {"a.php", "A.PHP5", "a.inc", "a.fcgi", "a.php~", "#a.php#", "a.php.",
                             "a.php.bak", "a.phpbak", "a.php_old", "a.php.2019-01-01", "a.php.txt",
                             "a.php.tar.gz", "a.php copy", "htpasswd", "git.htpasswd"}) {
        EXPECT_TRUE(is_source_name(name, {})) << name;
    }
}

TEST(SourceNames, NamesThatOnlyResembleThemAreNot) {
    for (const char* name : {"php", "jquery.php.js", "a.php.jpg", "a.include", "my.phpbb.zip"}) {
        EXPECT_FALSE(is_source_name(name, {})) << name;
    }
}

TEST(SourceNames, ASitesOwnSuffixesCountToo) {
    const std::array<std::string, 1> more{".pl"};
    EXPECT_TRUE(is_source_name("a.PL.orig", more));
    EXPECT_FALSE(is_source_name("a.plist", more));
    EXPECT_FALSE(is_source_name("a.pl", {}));
}

TEST(SourceNames, ACopyLeadsToItsOriginal) {
    for (const char* name : {"run~", "#run#", "run.bak", "run.gz", "run-old", "run.1"}) {
        EXPECT_EQ(original_of(name), "run") << name;
    }
    for (const char* name : {"run", "run.css", "run-logo.png", "~", "_run"}) {
        EXPECT_FALSE(original_of(name)) << name;
    }
}

}  // namespace
}  // namespace foregate::site
