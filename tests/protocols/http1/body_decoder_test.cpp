#include "foregate/protocols/http1/body_decoder.hpp"

#include <gtest/gtest.h>

#include "protocols/pieces.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

using http1::BodyDecoder;

struct Decoded {
    bool operator==(const Decoded&) const = default;

    std::string body;
    std::string rest;
    bool done = false;
    unsigned refusal = accepted;
};

Decoded decode(const Pieces& pieces, BodyDecoder decoder = BodyDecoder::chunked()) {
    Decoded decoded;
    decoded.refusal = refusal_of([&] {
        for (std::string_view input : pieces) {
            while (!input.empty() && !decoder.done()) decoded.body += decoder.next(input);
            decoded.rest += input;
        }
    });
    decoded.done = decoder.done();
    return decoded;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::string sample =
    "5\r\nhello\r\n00A ; a=\"b;c\"\r\n\r\n0\r\n\r\nabc\r\n0;last\r\nSum: 1\r\nEmpty:\r\n\r\n";

TEST(BodyDecoder, AnEmptyBodyTakesNothing) {
    const Decoded untouched{.body = "", .rest = "GET", .done = true};
    EXPECT_EQ(decode({"GET"}, BodyDecoder()), untouched);
    EXPECT_EQ(decode({"GET"}, BodyDecoder::of_length(0)), untouched);
}

TEST(BodyDecoder, ALengthEndsTheBodyAtEverySplit) {
    for (const Pieces& pieces : every_split("helloGET")) {
        EXPECT_EQ(decode(pieces, BodyDecoder::of_length(5)),
                  (Decoded{.body = "hello", .rest = "GET", .done = true}));
    }
}

TEST(BodyDecoder, DropsExtensionsAndTrailersAtEverySplit) {
    for (const Pieces& pieces : every_split(sample + "GET")) {
        EXPECT_EQ(decode(pieces),
                  (Decoded{.body = "hello\r\n0\r\n\r\nabc", .rest = "GET", .done = true}));
    }
}

TEST(BodyDecoder, NoPrefixOfAChunkedBodyIsWhole) {
    for (std::size_t size = 0; size < sample.size(); ++size) {
        const Decoded decoded = decode({sample.substr(0, size)});
        EXPECT_FALSE(decoded.done) << size;
        EXPECT_EQ(decoded.refusal, accepted) << size;
    }
}

TEST(BodyDecoder, RefusesMalformedChunksAtEverySplit) {
    for (const char* body : {"\r\n",
                             " 1\r\n",
                             "+1\r\n",
                             "-1\r\n",
                             "0x1\r\n",
                             "1 \r\n",
                             "1 1\r\n",
                             "g\r\n",
                             ";a\r\n",
                             "1\na",
                             "1\rXa",
                             "1;a\nb\r\n",
                             "1;\x01\r\n",
                             "1\r\nab\r\n",
                             "1\r\na\n",
                             "1\r\na\r0",
                             "10000000000000001\r\n",
                             "0\r\n\n",
                             "0\r\n\rX",
                             "0\r\nA\r\n",
                             "0\r\nA : b\r\n",
                             "0\r\nA: b\n",
                             "0\r\nA: b\r\n c\r\n",
                             "0\r\nGET / HTTP/1.1\r\n"}) {
        for (const Pieces& pieces : every_split(body)) {
            EXPECT_EQ(decode(pieces).refusal, 400U) << body;
        }
    }
}

TEST(BodyDecoder, NothingCompletesABodyThatWasRefused) {
    BodyDecoder decoder = BodyDecoder::chunked();
    for (std::string_view input : {"0\r\nA: \x01", "\r\n\r\n"}) {
        EXPECT_EQ(refusal_of([&] { decoder.next(input); }), 400U);
        EXPECT_FALSE(decoder.done());
    }
}

TEST(BodyDecoder, LimitsFramingThatCarriesNoData) {
    const std::string filler(70000, '0');
    EXPECT_EQ(decode({filler}).refusal, 400U);
    EXPECT_EQ(decode({"1;", filler}).refusal, 400U);
    EXPECT_EQ(decode({"0\r\nA: ", filler}).refusal, 400U);
    EXPECT_EQ(decode(Pieces(100, "1;" + std::string(1000, 'e') + "\r\na\r\n")).refusal, 400U);
}

TEST(BodyDecoder, AcceptsAnyNumberOfTinyChunks) {
    Pieces pieces(30000, "1\r\na\r\n");
    pieces.emplace_back("0\r\n\r\n");
    EXPECT_EQ(decode(pieces), (Decoded{.body = std::string(30000, 'a'), .rest = "", .done = true}));
}

TEST(BodyDecoder, AnyBytesSurviveAnyChunkingAndAnySplit) {
    Random random;
    for (int round = 0; round < 200; ++round) {
        const std::string body = random.bytes(random.below(600));
        std::string wire;
        for (const std::string& chunk : random.split(body, 300)) {
            wire += ascii::concat(ascii::Digits(chunk.size(), 16).view(), "\r\n", chunk, "\r\n");
        }
        ASSERT_EQ(decode(random.split(wire + "0\r\n\r\n")),
                  (Decoded{.body = body, .rest = "", .done = true}));
    }
}

TEST(BodyDecoder, TheSplitNeverChangesTheVerdictOnADamagedBody) {
    Random random;
    for (int round = 0; round < 2000; ++round) {
        const std::string wire = random.damage(sample);
        ASSERT_EQ(decode(random.split(wire)), decode({wire})) << wire;
    }
}

}  // namespace
}  // namespace foregate::test
