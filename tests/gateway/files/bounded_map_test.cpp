#include "foregate/gateway/files/bounded_map.hpp"

#include <gtest/gtest.h>

#include <memory>

namespace foregate::test {
namespace {

TEST(BoundedMap, GivesTheLastValueUntilItIsCleared) {
    files::BoundedMap<int> map(1000);
    map.put("a", 1, 600);
    map.put("b", 2, 600);  // Now "a" is in the older generation.
    map.put("a", 3);
    EXPECT_EQ(map.find("a"), 3);
    EXPECT_EQ(map.find("b"), 2);
    EXPECT_FALSE(map.find("c"));
    map.clear();
    EXPECT_FALSE(map.find("a"));
}

TEST(BoundedMap, HoldsTwiceItsCapacityAtMostAndKeepsWhatIsUsed) {
    files::BoundedMap<std::shared_ptr<int>> map(10'000);
    const auto counted = std::make_shared<int>();
    map.put("used", nullptr);
    for (int i = 0; i < 500; ++i) {
        map.put(std::to_string(i), counted, 1000);
        ASSERT_LE(counted.use_count() - 1, 20);
        ASSERT_TRUE(map.find("used"));
    }
    EXPECT_FALSE(map.find("0"));
    EXPECT_TRUE(map.find("499"));
}

TEST(BoundedMap, ReplacingAValueEvictsNoOther) {
    files::BoundedMap<int> map(1000);
    map.put("other", 1);
    for (int i = 0; i < 100; ++i) map.put("same", i, 400);
    EXPECT_EQ(map.find("other"), 1);
}

}  // namespace
}  // namespace foregate::test
