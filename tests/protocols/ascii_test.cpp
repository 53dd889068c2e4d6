#include "foregate/protocols/ascii.hpp"

#include <gtest/gtest.h>

namespace foregate::test {
namespace {

TEST(Ascii, ADecimalIsDigitsAloneAndFitsItsType) {
    EXPECT_EQ(ascii::parse_decimal("007"), 7U);
    EXPECT_EQ(ascii::parse_decimal("18446744073709551615"), UINT64_MAX);
    for (const char* text : {"", "+1", "-1", " 1", "1 ", "0x1", "1.0", "18446744073709551616"}) {
        EXPECT_FALSE(ascii::parse_decimal(text)) << text;
    }
    EXPECT_FALSE(ascii::parse_decimal<std::uint16_t>("65536"));
}

TEST(Ascii, OnlyAsciiLettersHaveCase) {
    EXPECT_TRUE(ascii::iequals("Content-TYPE", "content-type"));
    EXPECT_FALSE(ascii::iequals("[", "{"));
    EXPECT_FALSE(ascii::iequals("\xc4", "\xe4"));
    EXPECT_FALSE(ascii::istarts_with("ht", "http"));
}

TEST(Ascii, ConcatWritesTheWidestNumbers) {
    EXPECT_EQ(ascii::concat(INT64_MIN, " ", UINT64_MAX),
              "-9223372036854775808 18446744073709551615");
}

}  // namespace
}  // namespace foregate::test
