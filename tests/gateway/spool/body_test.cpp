#include "foregate/gateway/spool/body.hpp"

#include <gtest/gtest.h>

#include <list>

#include "gateway/spool/spools.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

std::string read_whole(const Body& body) {
    std::string bytes;
    for (std::string buffer; bytes.size() < body.size();) bytes += body.read(bytes.size(), buffer);
    return bytes;
}

TEST(Body, ReadsBackTheSameFromMemoryOrFromDisk) {
    Random random;
    for (const std::size_t size :
         {std::size_t{0}, std::size_t{1}, spool_memory, spool_memory + 1, 3 * spool_memory}) {
        SCOPED_TRACE(size);
        const std::string bytes = patterned(size);
        Body body(spool_of(size));
        for (const std::string& piece : random.split(bytes, 50000)) ASSERT_TRUE(body.append(piece));
        EXPECT_EQ(body.in_memory(), size <= spool_memory);
        EXPECT_TRUE(read_whole(body) == bytes);

        const UniqueFd file = body.open();
        EXPECT_EQ(::lseek(file.get(), 0, SEEK_CUR), 0);
        EXPECT_TRUE(read_at(file, 0, size + 1) == bytes);
    }
}

TEST(Body, OnlyWhatOutgrowsMemoryNeedsRoomInTheSpool) {
    Body body(spool_of(0));
    EXPECT_TRUE(body.append(patterned(spool_memory)));
    EXPECT_FALSE(body.append("a"));
}

TEST(BodyCrowd, OnlyTinyOnesStayInMemory) {
    const auto spool = std::make_shared<Spool>(testing::TempDir(), spool_memory);
    const auto stays_in_memory = [&](std::size_t size) {
        Body body(spool);
        return body.append(std::string(size, 'x')) && body.in_memory();
    };
    std::list<Body> crowd;
    while (crowd.size() < upload_memory / spool_memory) {
        ASSERT_TRUE(crowd.emplace_back(spool).append(std::string(spool_memory, 'x')));
    }
    EXPECT_TRUE(stays_in_memory(4096));
    EXPECT_FALSE(stays_in_memory(4097));
    crowd.pop_back();
    EXPECT_TRUE(stays_in_memory(4097));
}

}  // namespace
}  // namespace foregate::test
