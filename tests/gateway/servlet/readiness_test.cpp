#include "foregate/gateway/servlet/readiness.hpp"

#include <gtest/gtest.h>

namespace foregate::test {
namespace {

TEST(Readiness, OneCallIsOwedUnpromptedAsSoonAsItIsPossible) {
    Readiness readiness;
    EXPECT_FALSE(readiness.take_call(false));
    EXPECT_TRUE(readiness.ask(true));
    EXPECT_TRUE(readiness.take_call(true));
    EXPECT_TRUE(readiness.ask(true));
    EXPECT_FALSE(readiness.owes_call(true));
}

TEST(Readiness, ARefusalStandsUntilItsOneCall) {
    Readiness readiness;
    ASSERT_TRUE(readiness.take_call(true));
    EXPECT_FALSE(readiness.ask(false));
    EXPECT_FALSE(readiness.ask(false));
    EXPECT_FALSE(readiness.ask(true));
    EXPECT_TRUE(readiness.take_call(true));
    EXPECT_FALSE(readiness.take_call(true));
    EXPECT_TRUE(readiness.ask(true));
}

}  // namespace
}  // namespace foregate::test
