#include "foregate/protocols/cgi/response_parser.hpp"

#include <gtest/gtest.h>

#include "protocols/pieces.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

// What the parser makes of a script's output: `status reason|fields|body`, or what stopped it.
std::string outcome(const Pieces& pieces) {
    cgi::ResponseParser parser;
    std::string body;
    try {
        for (std::string_view input : pieces) {
            parser.feed(input);
            body += input;
        }
    } catch (const BadResponse& error) {
        return ascii::concat("bad: ", error.what());
    }
    if (!parser.done()) return parser.started() ? "unfinished" : "silent";
    if (const auto target = parser.local_redirect()) return ascii::concat("redirect ", *target);
    const ResponseHead head = parser.take_head();
    return ascii::concat(head.status(), " ", head.reason(), "|", head.field_lines(),
                         parser.body_is_chunked() ? "|chunked " : "|", body);
}

void expect_at_every_split(std::string_view output, std::string_view expected) {
    for (const Pieces& pieces : every_split(output)) ASSERT_EQ(outcome(pieces), expected) << output;
}

TEST(CgiResponseParser, LinesEndInLfOrCrlf) {
    for (const char* head : {"A: 1\nB:2\n\n", "A: 1\r\nB:2\r\n\r\n", "A: 1\r\nB:2\n\r\n"}) {
        expect_at_every_split(ascii::concat(head, "\nbody\n\n"),
                              "200 OK|A: 1\r\nB: 2\r\n|\nbody\n\n");
    }
}

TEST(CgiResponseParser, StatusComesInAnyCaseWithOrWithoutAReason) {
    expect_at_every_split("A: 1\nSTATUS: 404\n\n", "404 Not Found|A: 1\r\n|");
    expect_at_every_split("status:418 Short And Stout\n\n", "418 Short And Stout||");
}

TEST(CgiResponseParser, LocationAloneIs302AndStatusBeatsIt) {
    expect_at_every_split("Location: http://a.test/\n\n",
                          "302 Found|Location: http://a.test/\r\n|");
    expect_at_every_split("Location: /a\nStatus: 201\n\n", "201 Created|Location: /a\r\n|");
    expect_at_every_split("Status: 200\nLocation: /a\n\n", "200 OK|Location: /a\r\n|");
}

TEST(CgiResponseParser, OnlyALocalPathOnItsOwnIsAnInternalRedirect) {
    expect_at_every_split("location: /a?b\r\n\r\n", "redirect /a?b");
    for (const char* head : {"Location: //a.test/\n\n", "Location: /a#b\n\n", "Location: a\n\n",
                             "Location: /a\nSet-Cookie: b\n\n"}) {
        EXPECT_TRUE(outcome({head}).starts_with("302 Found|Location: ")) << head;
    }
}

TEST(CgiResponseParser, AnNphScriptGivesAStatusLineAfterAnyInterimResponses) {
    expect_at_every_split("HTTP/1.0 404 Nope\r\nA: 1\r\n\r\nbody", "404 Nope|A: 1\r\n|body");
    expect_at_every_split(
        "HTTP/1.1 100 Continue\n\nHTTP/1.1 103 Hints\nLink: a\n\nHTTP/1.1 200\n\n", "200 OK||");
}

TEST(CgiResponseParser, OnlyAnNphScriptFramesItsOwnChunks) {
    expect_at_every_split("HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n0", "200 OK||chunked 0");
    expect_at_every_split("Transfer-Encoding: chunked\n\n0", "200 OK||0");
}

TEST(CgiResponseParser, TellsNoOutputFromAnUnfinishedHead) {
    expect_at_every_split("", "silent");
    expect_at_every_split("A: 1\r\n\r", "unfinished");
}

TEST(CgiResponseParser, ABadHeadIsRefusedWithItsCause) {
    for (const auto& [output, cause] : {std::pair{"\nhello", "starts with a blank line"},
                                        {"Hello, world\n", "\"Hello, world\""},
                                        {"A B: 1\n", "is not a token"},
                                        {"A: 1\n B: 2\n", "is not a token"},
                                        {"A: 1\rB: 2\n", "line break"},
                                        {"Status: fine\n", "not a final status"},
                                        {"HTTP/1.1\n", "not a final status"},
                                        {"Content-Length: many\n", "not one number"}}) {
        for (const Pieces& pieces : every_split(output)) {
            ASSERT_TRUE(contains(outcome(pieces), cause)) << output << outcome(pieces);
        }
    }
}

TEST(CgiResponseParser, TheHeadIsLimitedButTheBodyIsNot) {
    const std::string filler(max_response_head, 'a');
    EXPECT_TRUE(contains(outcome({"A: ", filler}), "over 64 KiB"));
    EXPECT_TRUE(contains(outcome(Pieces(5000, "HTTP/1.1 100 Continue\n\n")), "over 64 KiB"));
    EXPECT_EQ(outcome({"Status: 200\n\n" + filler}), "200 OK||" + filler);
}

TEST(CgiResponseParser, TheSplitNeverChangesWhatADamagedHeadMeans) {
    Random random;
    for (int round = 0; round < 2000; ++round) {
        const std::string output =
            random.damage("Status: 303 See\r\nLocation: /a\nContent-Length: 4\r\n\r\nbody");
        ASSERT_EQ(outcome(random.split(output)), outcome({output})) << output;
    }
}

}  // namespace
}  // namespace foregate::test
