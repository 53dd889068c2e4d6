#include "foregate/gateway/spool/spool.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "gateway/spool/spools.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

TEST(Spool, ItsFilesShareItsCapacityUntilTheyAreDestroyed) {
    const auto spool = spool_of(5);
    SpoolFile second(spool);
    {
        SpoolFile first(spool);
        EXPECT_TRUE(first.append("abc"));
        EXPECT_FALSE(second.append("def"));
        EXPECT_TRUE(second.append("gh"));
    }
    EXPECT_TRUE(second.append("ijk"));
    EXPECT_EQ(read_at(second.fd(), 0, 100), "ghijk");
}

TEST(Spool, ItsFilesHaveNoName) {
    struct stat status{};
    ASSERT_EQ(::fstat(file_of("a").file->get(), &status), 0);
    EXPECT_EQ(status.st_nlink, 0U);
}

TEST(Spool, AFolderThatCannotBeWrittenIsNamedAndCountsAsFull) {
    const auto spool = std::make_shared<Spool>("/dev/null/spool", 100);
    EXPECT_TRUE(contains(message_of<std::system_error>([&] { spool->check_writable(); }),
                         "spool_dir: cannot make a file in /dev/null/spool"));
    EXPECT_FALSE(SpoolFile(spool).append("a"));
}

}  // namespace
}  // namespace foregate::test
