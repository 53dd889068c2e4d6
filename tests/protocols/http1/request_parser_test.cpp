#include "foregate/protocols/http1/request_parser.hpp"

#include <gtest/gtest.h>

#include "protocols/pieces.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

using namespace std::string_literals;

// The size of the head that the pieces begin with, or 0.
std::size_t scan(const Pieces& pieces) {
    http1::HeadScanner scanner;
    std::string arrived;
    for (const std::string& piece : pieces) {
        if (const std::size_t size = scanner.scan(arrived += piece)) return size;
    }
    return 0;
}

unsigned verdict(std::string_view head) {
    return refusal_of([&] { parsed(head); });
}

unsigned verdict_on_fields(std::string_view fields) { return verdict(head_of("POST /", fields)); }

http1::Framing framing_of(std::string_view head) {
    http1::Framing framing;
    parsed(head, &framing);
    return framing;
}

TEST(HeadScanner, FindsTheEndOfTheHeadAtEverySplit) {
    const std::string head = head_of("POST /a", "Content-Length: 6\r\nX:\r\n");
    for (const Pieces& pieces : every_split(head + "\n\n\r\n\r\n")) {
        EXPECT_EQ(scan(pieces), head.size());
    }
}

TEST(HeadScanner, WaitsForTheLastByte) {
    const std::string head = head_of("GET /");
    for (std::size_t size = 0; size < head.size(); ++size) {
        EXPECT_EQ(scan({head.substr(0, size)}), 0U) << size;
    }
}

TEST(HeadScanner, RefusesBareLineFeedsAndFoldsAtEverySplit) {
    for (const std::string& head :
         {"GET / HTTP/1.1\nHost: a\r\n\r\n"s, "GET / HTTP/1.1\r\nHost: a\r\n\n"s,
          "GET / HTTP/1.1\r\n Host: a\r\n\r\n"s, head_of("GET /", "A: b\r\n c\r\n"),
          head_of("GET /", "A: b\r\n\tc\r\n"), head_of("GET /", " \r\n")}) {
        for (const Pieces& pieces : every_split(head)) {
            EXPECT_EQ(refusal_of([&] { scan(pieces); }), 400U) << head;
        }
    }
}

TEST(HeadScanner, RefusesATlsHandshakeAtItsFirstByte) {
    EXPECT_EQ(refusal_of([] { scan({"\x16"}); }), 400U);
}

TEST(HeadScanner, RefusesEndlessLinesBeforeTheyEnd) {
    const std::string filler(http1::max_head, 'a');
    EXPECT_EQ(refusal_of([&] { scan({"GET /", filler}); }), 414U);
    EXPECT_EQ(refusal_of([&] { scan({"GET / HTTP/1.1\r\nA: ", filler}); }), 431U);
}

TEST(RequestParser, TheTargetLimitIsExact) {
    const std::string start = "GET /" + std::string(http1::max_target - 1, 'a');
    EXPECT_EQ(verdict(head_of(start)), accepted);
    EXPECT_EQ(verdict(head_of(start + "a")), 414U);
}

TEST(RequestParser, TheHeadLimitIsExact) {
    const std::string value(http1::max_head - head_of("POST /", "A: \r\n").size(), 'v');
    EXPECT_EQ(verdict_on_fields("A: " + value + "\r\n"), accepted);
    EXPECT_EQ(verdict_on_fields("A: v" + value + "\r\n"), 431U);
}

TEST(RequestParser, TheFieldLimitIsExact) {
    std::string fields;
    for (std::size_t count = 1; count < http1::max_fields; ++count) fields += "A: b\r\n";
    EXPECT_EQ(verdict_on_fields(fields), accepted);
    EXPECT_EQ(verdict_on_fields(fields + "A: b\r\n"), 431U);
}

TEST(RequestParser, ReadsTheRequestLineWithAnyMethod) {
    const auto request = parsed(head_of("BREW /a%20b/../c?x=%20&y?"));
    EXPECT_EQ(request->method, "BREW");
    EXPECT_EQ(request->target, "/a%20b/../c?x=%20&y?");
    EXPECT_EQ(request->path.text(), "/c");
    EXPECT_EQ(request->query, "x=%20&y?");
    EXPECT_EQ(request->host, "example.org");
    EXPECT_EQ(request->protocol(), "HTTP/1.1");
    EXPECT_FALSE(request->has_body);
    EXPECT_FALSE(request->content_length);
}

TEST(RequestParser, KeepsFieldsInOrderWithTheirCaseAndWithoutPadding) {
    const auto request = parsed(head_of("GET /", "x-a: \t1  2 \t\r\nEmpty:\r\nX-A:caf\xe9\r\n"));
    std::string listed;
    for (const auto& [name, value] : request->fields)
        listed += ascii::concat(name, "=", value, "|");
    EXPECT_EQ(listed, "Host=example.org|x-a=1  2|Empty=|X-A=caf\xe9|");
}

TEST(RequestParser, RefusesMalformedRequestLines) {
    for (const char* line : {"GET",
                             "GET /",
                             "GET  / HTTP/1.1",
                             "GET /  HTTP/1.1",
                             "GET / HTTP/1.1 ",
                             "GET\t/ HTTP/1.1",
                             "GET /a b HTTP/1.1",
                             "GET /a\tb HTTP/1.1",
                             "GET /a\rb HTTP/1.1",
                             "GET /\x7f HTTP/1.1",
                             "G(T / HTTP/1.1",
                             "GET / http/1.1",
                             "GET / HTTP/1.10",
                             "GET a HTTP/1.1",
                             "GET * HTTP/1.1",
                             "GET /#a HTTP/1.1",
                             "GET /%zz HTTP/1.1",
                             "GET /%00 HTTP/1.1",
                             "CONNECT a:443 HTTP/1.1",
                             "GET ftp://a/ HTTP/1.1",
                             "GET http:///a HTTP/1.1",
                             "GET http://u@a/ HTTP/1.1"}) {
        EXPECT_EQ(verdict(line + "\r\nHost: a\r\n\r\n"s), 400U) << line;
    }
}

TEST(RequestParser, RefusesMalformedFields) {
    for (const std::string& field : {"A : b"s, "A\t: b"s, ": b"s, "A"s, "A B: c"s, "\xe9: b"s,
                                     "A: b\rc"s, "A: b\r"s, "A: b\0c"s, "A: \x7f"s, "\rA: b"s}) {
        EXPECT_EQ(verdict_on_fields(field + "\r\n"), 400U) << field;
    }
}

TEST(RequestParser, OtherMajorVersionsGet505) {
    EXPECT_EQ(verdict("PRI * HTTP/2.0\r\n\r\n"), 505U);
    EXPECT_EQ(verdict("GET / HTTP/3.0\r\nHost: a\r\n\r\n"), 505U);
}

TEST(RequestParser, Http11NeedsExactlyOneWellFormedHost) {
    EXPECT_EQ(verdict("GET / HTTP/1.1\r\n\r\n"), 400U);
    EXPECT_EQ(verdict_on_fields("host: example.org\r\n"), 400U);
    EXPECT_EQ(verdict("GET / HTTP/1.1\r\nHost: a/b\r\n\r\n"), 400U);
    EXPECT_EQ(verdict("GET / HTTP/1.1\r\nHost:\r\n\r\n"), accepted);
    EXPECT_EQ(verdict("GET / HTTP/1.0\r\n\r\n"), accepted);
}

TEST(RequestParser, AnAbsoluteTargetOverridesHost) {
    for (const auto& [rest, target] : {std::pair{"/a?b", "/a?b"}, {"", "/"}, {"?b", "/?b"}}) {
        for (const char* end : {" HTTP/1.1\r\nHost: a\r\n\r\n", " HTTP/1.0\r\n\r\n"}) {
            const auto request = parsed(ascii::concat("GET HTTP://other.test:81", rest, end));
            EXPECT_EQ(request->target, target);
            EXPECT_EQ(request->host, "other.test:81");
            EXPECT_EQ(request->header("Host"), "other.test:81");
        }
    }
}

TEST(RequestParser, AnHttpsTargetDoesNotMakeTheRequestSecure) {
    EXPECT_FALSE(parsed(head_of("GET https://example.org/"))->secure);
}

TEST(RequestParser, OptionsMayAskAboutTheServer) {
    EXPECT_EQ(parsed(head_of("OPTIONS *"))->target, "*");
}

TEST(RequestParser, ABodyHasALengthOrChunks) {
    const auto sized = parsed(head_of("POST /", "Content-Length: 5000000000\r\n"));
    EXPECT_EQ(sized->content_length, 5000000000U);
    EXPECT_TRUE(sized->has_body);

    const auto empty = parsed(head_of("POST /", "Content-Length: 0\r\n"));
    EXPECT_EQ(empty->content_length, 0U);
    EXPECT_FALSE(empty->has_body);

    http1::Framing framing;
    const auto chunked = parsed(head_of("POST /", "transfer-encoding: Chunked\r\n"), &framing);
    EXPECT_TRUE(framing.chunked);
    EXPECT_TRUE(chunked->has_body);
    EXPECT_FALSE(chunked->content_length);
}

TEST(RequestParser, RefusesALengthThatIsNotOneNumber) {
    for (const char* length : {"", ",", "+5", "-5", "0x5", "5 5", "5, 6", "5,", ",5", "5;", "5.0",
                               "18446744073709551616", "5\r\nContent-Length: 6",
                               "0\r\nContent-Length: 5", "5\r\nContent-Length:"}) {
        EXPECT_EQ(verdict_on_fields(ascii::concat("Content-Length: ", length, "\r\n")), 400U)
            << length;
    }
}

TEST(RequestParser, RefusesALengthBesideChunksInEitherOrder) {
    const std::string chunked = "Transfer-Encoding: chunked\r\n";
    for (const char* length : {"Content-Length: 0\r\n", "Content-Length: 5\r\n"}) {
        EXPECT_EQ(verdict_on_fields(length + chunked), 400U);
        EXPECT_EQ(verdict_on_fields(chunked + length), 400U);
    }
}

TEST(RequestParser, RefusesAnyCodingButOnePlainChunked) {
    for (const char* coding :
         {"", "gzip", "identity", "gzip, chunked", "chunked, gzip", "chunked, chunked", "chunked,",
          ",chunked", "chunked;q=1", "xchunked", "\"chunked\"",
          "chunked\r\nTransfer-Encoding: gzip", "chunked\r\nTransfer-Encoding: chunked",
          "gzip\r\nTransfer-Encoding: chunked"}) {
        const unsigned status =
            verdict_on_fields(ascii::concat("Transfer-Encoding: ", coding, "\r\n"));
        EXPECT_TRUE(status == 400 || status == 501) << coding << " got " << status;
    }
}

TEST(RequestParser, RefusesChunksOnHttp10) {
    EXPECT_EQ(verdict("POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n"), 400U);
}

TEST(RequestParser, KeepAliveFollowsTheVersionAndTheConnectionHeader) {
    EXPECT_TRUE(framing_of(head_of("GET /")).keep_alive);
    EXPECT_FALSE(framing_of(head_of("GET /", "Connection: TE, Close\r\n")).keep_alive);
    EXPECT_FALSE(framing_of("GET / HTTP/1.0\r\n\r\n").keep_alive);
    EXPECT_TRUE(framing_of("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n").keep_alive);
}

TEST(RequestParser, OnlyAnHttp11RequestWithABodyExpectsContinue) {
    const std::string fields = "Expect: 100-Continue\r\nContent-Length: 1\r\n";
    EXPECT_TRUE(framing_of(head_of("PUT /", fields)).expects_continue);
    EXPECT_FALSE(framing_of("PUT / HTTP/1.0\r\n" + fields + "\r\n").expects_continue);
    EXPECT_FALSE(framing_of(head_of("PUT /", "Expect: 100-continue\r\n")).expects_continue);
    EXPECT_EQ(verdict_on_fields("Expect: miracles\r\n"), 417U);
}

TEST(RequestParser, ADamagedHeadIsRefusedOrYieldsOnlyCleanFields) {
    const std::string intact =
        head_of("POST http://a.test/b%20c?d", "Content-Length: 12\r\nCookie: a=b; c\r\n");
    Random random;
    unsigned survivors = 0;
    for (int round = 0; round < 2000; ++round) {
        const std::string head = random.damage(intact) + "\r\n\r\n";
        SCOPED_TRACE(head);
        ASSERT_EQ(refusal_of([&] { scan(random.split(head)); }), refusal_of([&] { scan({head}); }));
        if (verdict(head) != accepted) continue;
        ++survivors;
        const auto request = parsed(head);
        ASSERT_TRUE(request->path.text().starts_with('/'));
        ASSERT_TRUE(is_authority(request->host) || request->host.empty());
        for (const auto& [name, value] : request->fields) {
            ASSERT_TRUE(!name.empty() && ascii::token.spells(name));
            ASSERT_TRUE(std::ranges::none_of(value, ascii::is_control));
        }
    }
    EXPECT_GT(survivors, 100U);
}

}  // namespace
}  // namespace foregate::test
