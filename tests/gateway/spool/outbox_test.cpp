#include "foregate/gateway/spool/outbox.hpp"

#include <gtest/gtest.h>

#include "gateway/spool/spools.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

// What a connection would send next.
std::string take(Outbox& outbox) {
    std::string bytes(outbox.memory());
    outbox.drop_memory();
    if (!bytes.empty() || outbox.empty()) return bytes;
    const FileRange range = outbox.take_file();
    return read_at(*range.file, range.offset, range.size);
}

TEST(Outbox, BytesThatFollowAFileStayBehindIt) {
    const auto spool = spool_of(100);
    Outbox outbox(spool);
    EXPECT_TRUE(outbox.append("a"));
    outbox.append(file_of("bc"));
    EXPECT_TRUE(outbox.append("d"));
    EXPECT_EQ(outbox.size(), 4U);
    for (const char* next : {"a", "bc", "d"}) EXPECT_EQ(take(outbox), next);
    EXPECT_TRUE(outbox.empty());
}

TEST(Outbox, WithAFullSpoolItTakesMoreOnceItHasBeenEmptied) {
    const auto spool = spool_of(0);
    Outbox outbox(spool);
    EXPECT_TRUE(outbox.append(patterned(spool_memory)));
    EXPECT_FALSE(outbox.append("a"));
    EXPECT_EQ(take(outbox).size(), spool_memory);
    EXPECT_TRUE(outbox.append("a"));
}

TEST(Outbox, ABackendMayRunAheadByTheAllowanceAndNoFurther) {
    const auto spool = spool_of(100);
    Outbox outbox(spool);
    outbox.append(FileRange{.file = nullptr, .offset = 0, .size = Outbox::allowance - 1});
    EXPECT_TRUE(outbox.append("a"));
    EXPECT_FALSE(outbox.append("b"));
}

TEST(Outbox, SpaceReturnsToTheSpoolWhenItIsSentOrCleared) {
    const std::string large = patterned(spool_memory + 1);
    const auto spool = spool_of(large.size());
    Outbox outbox(spool);
    EXPECT_TRUE(outbox.append(large));
    EXPECT_FALSE(outbox.append(large));
    EXPECT_TRUE(take(outbox) == large);
    EXPECT_TRUE(outbox.append(large));
    outbox.clear();
    EXPECT_TRUE(outbox.append(large));
    EXPECT_EQ(outbox.size(), large.size());
}

TEST(Outbox, OrderHoldsHoweverWritesAndSendsInterleave) {
    Random random;
    const auto spool = spool_of(2 * spool_memory);
    Outbox outbox(spool);
    const std::string bytes = patterned(20 * spool_memory);
    std::string sent;
    for (const std::string& piece : random.split(bytes, spool_memory / 2)) {
        while (random.below(8) == 0 || !outbox.append(piece)) sent += take(outbox);
    }
    while (!outbox.empty()) sent += take(outbox);
    EXPECT_TRUE(sent == bytes);
}

}  // namespace
}  // namespace foregate::test
