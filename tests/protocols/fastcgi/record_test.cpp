#include "foregate/protocols/fastcgi/record.hpp"

#include <gtest/gtest.h>

#include <map>

#include "protocols/pieces.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

using namespace std::string_literals;
using fastcgi::RecordType;
using Pairs = std::vector<std::pair<std::string, std::string>>;

// The worker's side of the protocol, written apart from the encoder that it checks.

std::string record(RecordType type, std::string_view content, unsigned char padding = 0) {
    const std::string header{1,
                             static_cast<char>(type),
                             0,
                             1,
                             static_cast<char>(content.size() / 256),
                             static_cast<char>(content.size()),
                             static_cast<char>(padding),
                             0};
    return ascii::concat(header, content, std::string(padding, '#'));
}

std::string take(std::string_view& bytes, std::size_t size) {
    if (size > bytes.size()) throw std::out_of_range("a record ends early");
    return std::string(std::exchange(bytes, bytes.substr(size)).substr(0, size));
}

std::size_t take_number(std::string_view& bytes, std::size_t size) {
    std::size_t number = 0;
    for (const char c : take(bytes, size)) number = (number * 256) + static_cast<unsigned char>(c);
    return number;
}

std::size_t take_length(std::string_view& bytes) {
    const bool is_long = static_cast<unsigned char>(bytes.at(0)) >= 0x80;
    return take_number(bytes, is_long ? 4 : 1) & 0x7fffffffU;
}

Pieces contents_of(std::string_view wire, RecordType type) {
    Pieces contents;
    while (!wire.empty()) {
        EXPECT_EQ(take(wire, 4), record(type, "").substr(0, 4));
        const std::size_t size = take_number(wire, 2);
        EXPECT_EQ(take_number(wire, 2), 0U);
        contents.push_back(take(wire, size));
    }
    return contents;
}

// Encodes the pairs, and reads them back as PHP does: each record alone, up to an empty one.
Pairs round_trip(const Pairs& sent) {
    fastcgi::RequestEncoder encoder(false);
    for (const auto& [name, value] : sent) encoder.add(name, value);
    const Pieces records = contents_of(std::move(encoder).finish().substr(16), RecordType::params);
    EXPECT_EQ(std::ranges::find(records, ""), records.end() - 1);
    Pairs pairs;
    for (std::string_view content : records) {
        while (!content.empty()) {
            const std::size_t name_size = take_length(content);
            const std::size_t value_size = take_length(content);
            const std::string name = take(content, name_size);
            pairs.emplace_back(name, take(content, value_size));
        }
    }
    return pairs;
}

using Streams = std::map<RecordType, std::string>;

Streams decode(const Pieces& pieces) {
    fastcgi::RecordDecoder decoder;
    Streams streams;
    for (std::string_view input : pieces) {
        while (const auto piece = decoder.next(input)) streams[piece->type] += piece->content;
        EXPECT_EQ(input, "");
    }
    return streams;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::string completed = "\0\0\0\7\0\0\0\0"s;

TEST(FastCgiEncoder, ARequestBeginsAsAResponderAndEndsItsParameters) {
    fastcgi::RequestEncoder encoder(true);
    encoder.add("A", "bc");
    EXPECT_EQ(std::move(encoder).finish(), record(RecordType::begin_request, "\0\1\1\0\0\0\0\0"s) +
                                               record(RecordType::params, "\1\2Abc") +
                                               record(RecordType::params, ""));
    EXPECT_EQ(
        fastcgi::RequestEncoder(false).finish(),
        record(RecordType::begin_request, "\0\1\0\0\0\0\0\0"s) + record(RecordType::params, ""));
}

TEST(FastCgiEncoder, LengthsGrowToFourBytesAt128) {
    const Pairs pairs{{std::string(127, 'n'), std::string(128, 'v')},
                      {std::string(128, 'n'), std::string(127, 'v')},
                      {"EMPTY", ""}};
    EXPECT_EQ(round_trip(pairs), pairs);
}

TEST(FastCgiEncoder, APairMayFillARecordButNoMore) {
    Pairs pairs{{"A", std::string(fastcgi::max_content - 6, 'v')}, {"B", "c"}};
    EXPECT_EQ(round_trip(pairs), pairs);
    pairs.front().second += 'v';
    EXPECT_EQ(refusal_of([&] { round_trip(pairs); }), 431U);
}

TEST(FastCgiEncoder, NoPairSpansRecords) {
    Random random;
    for (int round = 0; round < 20; ++round) {
        Pairs pairs(random.below(30));
        for (auto& [name, value] : pairs) {
            name = random.bytes(1 + random.below(200));
            value.assign(random.below(20000), 'v');
        }
        ASSERT_TRUE(round_trip(pairs) == pairs) << round;
    }
}

TEST(FastCgiEncoder, StdinIsCutIntoRecordsAndNeverEndedByAccident) {
    const std::string body = patterned(fastcgi::max_content + 1);
    std::string wire;
    fastcgi::append_stdin(wire, "");
    fastcgi::append_stdin(wire, body);
    EXPECT_TRUE(contents_of(wire, RecordType::standard_input) ==
                Pieces({body.substr(0, fastcgi::max_content), body.substr(fastcgi::max_content)}));
}

TEST(FastCgiEncoder, AProbeIsPaddedAndBelongsToNoRequest) {
    std::string wire;
    fastcgi::append_probe(wire);
    EXPECT_EQ(wire, "\1\x09\0\0\0\x11\7\0\x0f\0FCGI_MPXS_CONNS\0\0\0\0\0\0\0"s);
}

TEST(FastCgiEncoder, AFillerIsOneRecordOfExactlyItsSize) {
    for (const std::size_t size : {8U, 9U, 10U, 7001U, 8000U}) {
        std::string wire;
        fastcgi::append_filler(wire, size);
        EXPECT_EQ(wire.size(), size);
        std::string_view input = wire;
        fastcgi::RecordDecoder decoder;
        const auto piece = decoder.next(input);
        EXPECT_TRUE(piece && piece->type == RecordType::get_values && input.empty()) << size;
    }
}

TEST(FastCgiDecoder, SeparatesTheStreamsAtEverySplit) {
    const std::string wire =
        record(RecordType::standard_output, "hel", 5) + record(RecordType::standard_error, "oops") +
        record(RecordType::standard_output, "lo") + record(RecordType::standard_output, "", 8) +
        record(RecordType::end_request, completed, 3);
    const Streams expected{{RecordType::standard_output, "hello"},
                           {RecordType::standard_error, "oops"},
                           {RecordType::end_request, completed}};
    for (const Pieces& pieces : every_split(wire)) EXPECT_EQ(decode(pieces), expected);
}

TEST(FastCgiDecoder, OutputComesBeforeItsRecordIsWhole) {
    EXPECT_EQ(decode({record(RecordType::standard_output, "hello").substr(0, 10)}),
              (Streams{{RecordType::standard_output, "he"}}));
}

TEST(FastCgiDecoder, EndRequestWaitsForItsPadding) {
    const std::string wire = record(RecordType::end_request, completed, 2);
    for (std::size_t size = 0; size < wire.size(); ++size) {
        EXPECT_TRUE(decode({wire.substr(0, size)}).empty()) << size;
    }
}

TEST(FastCgiDecoder, AManagementRecordComesOnceWithItsFirstBytes) {
    std::string wire = record(RecordType::get_values_result, "0123456789abcdef");
    wire[3] = 0;
    for (const Pieces& pieces : every_split(wire)) {
        EXPECT_EQ(decode(pieces), (Streams{{RecordType::get_values_result, "01234567"}}));
    }
}

TEST(FastCgiDecoder, RefusesAnotherProtocolAtItsFirstByte) {
    EXPECT_TRUE(contains(message_of<BadResponse>([] { decode({"H"}); }), "not speak FastCGI"));
}

TEST(FastCgiDecoder, RefusesAnAnswerToAnotherRequest) {
    std::string wire = record(RecordType::standard_output, "a");
    wire[3] = 2;
    EXPECT_THROW(decode({wire}), BadResponse);
}

TEST(FastCgiDecoder, AnyOutputSurvivesAnyRecordsPaddingAndSplit) {
    Random random;
    for (int round = 0; round < 20; ++round) {
        const std::string output = patterned(1 + random.below(150000));
        std::string wire;
        for (const std::string& content : random.split(output, fastcgi::max_content)) {
            wire += record(RecordType::standard_output, content,
                           static_cast<unsigned char>(random.below(256)));
        }
        ASSERT_TRUE(decode(random.split(wire, 3000))[RecordType::standard_output] == output);
    }
}

TEST(FastCgiDecoder, EndRequestTellsARefusalFromAnyExitStatus) {
    const auto complaint = [](const std::string& content) {
        return message_of<BadResponse>([&] { fastcgi::check_end_request(content); });
    };
    EXPECT_EQ(complaint(completed), "");
    EXPECT_TRUE(contains(complaint("\0\0\0\0\1\0\0\0"s), "refused"));
    EXPECT_TRUE(contains(complaint("\0\0\0\0\2\0\0\0"s), "overloaded"));
    EXPECT_TRUE(contains(complaint("\0\0\0\0\3\0\0\0"s), "not a FastCGI responder"));
    EXPECT_TRUE(contains(complaint("\0\0\0\0"s), "malformed"));
}

}  // namespace
}  // namespace foregate::test
