#include "foregate/adapters/site/walk.hpp"

#include <gtest/gtest.h>

#include "foregate/gateway/io/off_loop.hpp"
#include "gateway/folder.hpp"
#include "gateway/on_loop.hpp"

namespace foregate::test {
namespace {

class Walk : public testing::Test {
protected:
    /// The part of `path` that it follows.
    std::string follow(const std::string& path) {
        const auto walk = [&] { return site::walk(folder.path(), "/mount" + path, 6); };
        on_loop([&]() -> Task<> {
            const Task<site::Found> task = anywhere(walk);
            left_the_loop = !task.done();
            found = co_await task;
        });
        std::string name = path.substr(0, found.name_size - 6);
        EXPECT_EQ(found.file, folder.path() + name);
        return name;
    }

    Folder folder;
    site::Found found{};
    bool left_the_loop = false;
};

TEST_F(Walk, ItStopsAtTheFirstNameThatIsNotAFolder) {
    folder.add("/a/script");
    for (const char* path : {"/a/script", "/a/script/", "/a/script/more/path"}) {
        EXPECT_EQ(follow(path), "/a/script");
        EXPECT_TRUE(found.is_file());
    }
    EXPECT_EQ(follow("/a/none/more"), "/a/none");
    EXPECT_FALSE(found.status);
    EXPECT_EQ(follow("/a/"), "/a/");
    EXPECT_TRUE(found.is_folder());
}

// Only root can empty the cache of names, but one that was never asked for is not in it.
TEST_F(Walk, AColdNameIsLookedUpOffTheLoop) {
    EXPECT_EQ(follow("/never-asked-for"), "/never-asked-for");
    EXPECT_TRUE(left_the_loop);
}

}  // namespace
}  // namespace foregate::test
