#include <gtest/gtest.h>

#include "foregate/gateway/guards/route_filters.hpp"

namespace foregate::test {
namespace {

/// The paths are written from the route, which is at /site.
void expect_glob(const std::string& glob, const Texts& denied, const Texts& allowed) {
    const RouteSettings route{.path = "/site", .deny = {glob}};
    for (const std::string& path : denied) {
        EXPECT_NE(denying_glob(route, "/site" + path), nullptr) << glob << " " << path;
    }
    for (const std::string& path : allowed) {
        EXPECT_EQ(denying_glob(route, "/site" + path), nullptr) << glob << " " << path;
    }
}

TEST(Deny, ANameMatchesAtAnyDepthInAnyLetterCase) {
    expect_glob("*.sql", {"/a.sql", "/x/A.SQL", "/a.sql/more", "/\xff.sql"}, {"", "/a.sqlite"});
    expect_glob("logs/", {"/logs", "/x/logs/", "/logs/a"}, {"/blogs"});
    expect_glob("site", {"/site"}, {"/", "/a"});
}

TEST(Deny, APathStartsAtTheRouteOrAtTheServersRoot) {
    for (const char* glob : {"/data", "./data", "/data/", "/site/data"}) {
        expect_glob(glob, {"/data", "/Data/a/b"}, {"/x/data", "/database"});
    }
    expect_glob("up/*.php", {"/up/a.php", "/up/x/a.php", "/up/a.php/b.jpg"}, {"/x/up/a.php"});
    expect_glob("/", {"", "/", "/a"}, {});
}

TEST(Deny, TwoStarsAreAnyNumberOfFolders) {
    expect_glob("**/up/*.php", {"/up/a.php", "/x/y/up/a.php"}, {"/setup/a.php"});
    expect_glob("up/**/*.php", {"/up/a.php", "/up/x/y/a.php"}, {"/a.php"});
    expect_glob("up/**", {"/up/", "/up/x/a"}, {"/upper"});
}

TEST(Deny, BracesListChoices) {
    expect_glob("*.{sql,ba{k,ck}}", {"/a.sql", "/a.bak", "/x/a.back"}, {"/a.ba"});
    expect_glob("{a}.x{,~}", {"/{a}.x", "/{a}.x~"}, {"/a.x"});
}

}  // namespace
}  // namespace foregate::test
