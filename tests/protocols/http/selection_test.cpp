#include "foregate/protocols/http/selection.hpp"

#include <gtest/gtest.h>

#include <random>

#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

/// The status, and then each range, for a file with the tag "v1" from 08:49:37 on 6 November 1994.
std::string selected(std::string_view fields, std::uint64_t size = 100,
                     std::string_view start = "GET /") {
    const Selection selection =
        select(*parsed(head_of(start, ascii::concat(fields, "\r\n"))), size, {"\"v1\"", 784111777});
    std::string text = ascii::concat(selection.status);
    for (const ByteRange range : selection.ranges) {
        text += ascii::concat(" ", range.offset, "-", range.offset + range.size - 1);
    }
    return text;
}

TEST(Selection, RangesAreCutToTheFileAndMalformedOnesIgnored) {
    for (const auto& [range, expected] : {std::pair{"bytes=0-0", "206 0-0"},
                                          {"BYTES=10-", "206 10-99"},
                                          {"bytes=-10", "206 90-99"},
                                          {"bytes=-500", "206 0-99"},
                                          {"bytes=99-99999999999999999999999", "206 99-99"},
                                          {"bytes=50-59, ,0-9,100-", "206 50-59 0-9"},
                                          {"bytes=100-", "416"},
                                          {"bytes=99999999999999999999999-", "416"},
                                          {"bytes=-0", "416"},
                                          {"bytes=0-,0-", "200"},
                                          {"bytes=5-4", "200"},
                                          {"bytes=0-1,x", "200"},
                                          {"bytes=+1-2", "200"},
                                          {"bytes=-", "200"},
                                          {"bytes=,", "200"},
                                          {"bytes=", "200"},
                                          {"lines=0-1", "200"}}) {
        EXPECT_EQ(selected(ascii::concat("Range: ", range)), expected) << range;
    }
}

TEST(Selection, OnlyAGetForSomethingHasRanges) {
    EXPECT_EQ(selected("Range: bytes=0-1", 100, "HEAD /"), "200");
    EXPECT_EQ(selected("Range: bytes=0-1", 100, "POST /"), "200");
    EXPECT_EQ(selected("Range: bytes=0-", 0), "200");
}

TEST(Selection, TooManyRangesGetTheWhole) {
    std::string header = "Range: bytes=0-0";
    for (std::size_t i = 1; i < max_ranges; ++i) header += ascii::concat(",", i, "-", i);
    EXPECT_TRUE(selected(header).starts_with("206"));
    EXPECT_EQ(selected(header + ",50-50"), "200");
}

TEST(Selection, ConditionsAreJudgedInTheOrderOfTheRfc) {
    for (const auto& [fields, expected] :
         {std::pair{R"(If-None-Match: "v0", W/"v1")", "304"},
          {"If-None-Match: *", "304"},
          {"If-None-Match: \"v0\"\r\nIf-Modified-Since: Sun, 06 Nov 1994 08:49:37 GMT", "200"},
          {"If-None-Match: \"v1\"\r\nRange: bytes=0-1", "304"},
          {"If-Modified-Since: Sun, 06 Nov 1994 08:49:37 GMT", "304"},
          {"If-Modified-Since: Sun, 06 Nov 1994 08:49:36 GMT", "200"},
          {"If-Modified-Since: Sun, 06 Nov 1994 08:49:38 GMT", "304"},
          {"If-Modified-Since: yesterday", "200"},
          {"If-Match: W/\"v1\"", "412"},
          {"If-Match: \"v0\"\r\nIf-None-Match: \"v1\"", "412"},
          {"If-Match: \"v1\"\r\nIf-Unmodified-Since: Sun, 06 Nov 1994 08:49:36 GMT", "200"},
          {"If-Unmodified-Since: Sun, 06 Nov 1994 08:49:36 GMT", "412"},
          {"If-Unmodified-Since: Sun, 06 Nov 1994 08:49:37 GMT", "200"},
          {"Range: bytes=0-1\r\nIf-Range: \"v1\"", "206 0-1"},
          {"Range: bytes=0-1\r\nIf-Range: Sun, 06 Nov 1994 08:49:37 GMT", "206 0-1"},
          {"Range: bytes=0-1\r\nIf-Range: W/\"v1\"", "200"},
          {"Range: bytes=500-\r\nIf-Range: \"v0\"", "200"}}) {
        EXPECT_EQ(selected(fields), expected) << fields;
    }
    EXPECT_EQ(selected("If-None-Match: *", 100, "POST /"), "412");
}

TEST(Selection, NoRangeLeavesTheFileOrAsksForMoreThanItHolds) {
    static constexpr std::array pieces{
        "0", "1", "7", "40", "-", "-", "-", ",", ",", " ", "18446744073709551615"};
    std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed,cert-*): to be repeatable
    unsigned partial = 0;
    for (int round = 0; round < 20000; ++round) {
        std::string header = "Range: bytes=";
        for (auto left = random() % 10; left > 0; --left) {
            header += pieces.at(random() % pieces.size());
        }
        const std::uint64_t size = random() % 80;
        const Selection selection = select(*parsed(head_of("GET /", header + "\r\n")), size, {});
        ASSERT_EQ(selection.status == 206, !selection.ranges.empty()) << header;
        std::uint64_t total = 0;
        for (const auto [offset, length] : selection.ranges) {
            ASSERT_TRUE(length > 0 && offset < size && length <= size - offset) << header;
            total += length;
        }
        ASSERT_LE(total, size) << header;
        partial += selection.status == 206 ? 1 : 0;
    }
    EXPECT_GT(partial, 500U);
}

TEST(Selection, ACodingIsAcceptedByNameOrByAStarUnlessItsWeightIsZero) {
    for (const auto& [value, expected] : {std::pair{"br, GZIP", true},
                                          {"gzip ; q=0.001", true},
                                          {"*", true},
                                          {"*;q=0, gzip", true},
                                          {"gzip;q=0", false},
                                          {"gzip; Q=0.000, *", false},
                                          {"gzipped", false},
                                          {"", false}}) {
        const auto request =
            parsed(head_of("GET /", ascii::concat("Accept-Encoding: ", value, "\r\n")));
        EXPECT_EQ(accepts_coding(*request, "gzip"), expected) << value;
    }
}

}  // namespace
}  // namespace foregate::test
