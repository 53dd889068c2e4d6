#include "foregate/adapters/files/walk.hpp"

#include <gtest/gtest.h>

#include "gateway/folder.hpp"
#include "gateway/on_loop.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

class Walk : public testing::Test {
protected:
    /// The part of `path` that names a file, or nothing.
    std::string find(const std::string& path) {
        const auto request = parsed(head_of("GET /mount" + path));
        request->mount_size = 6;
        std::optional<files::Found> found;
        on_loop([&]() -> Task<> {
            const Task<std::optional<files::Found>> task = files::walk(folder.path(), *request);
            left_the_loop = !task.done();
            found = co_await task;
        });
        if (!found) return {};
        const std::string name(request->path.text().substr(6, found->name_size - 6));
        EXPECT_EQ(found->file, folder.path() + name);
        return name;
    }

    Folder folder;
    bool left_the_loop = false;
};

TEST_F(Walk, ItStopsAtTheFirstRegularFile) {
    folder.add("/a/script");
    EXPECT_EQ(find("/a/script"), "/a/script");
    EXPECT_EQ(find("/a/script/more/path"), "/a/script");
    EXPECT_EQ(find("/a"), "");
    EXPECT_EQ(find("/a/"), "");
}

TEST_F(Walk, OfDotfilesOnlyWellKnownIsFound) {
    for (const char* name : {"/.secret", "/.git/config", "/.well-known/token"}) folder.add(name);
    EXPECT_EQ(find("/.secret"), "");
    EXPECT_EQ(find("/.git/config"), "");
    EXPECT_EQ(find("/.well-known/token"), "/.well-known/token");
}

// Only root can empty the cache of names, but one that was never asked for is not in it.
TEST_F(Walk, AColdNameIsLookedUpOffTheLoop) {
    EXPECT_EQ(find("/never-asked-for"), "");
    EXPECT_TRUE(left_the_loop);
}

}  // namespace
}  // namespace foregate::test
