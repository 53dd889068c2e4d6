#include "foregate/protocols/http/response_head.hpp"

#include <gtest/gtest.h>

#include "foregate/protocols/http/error.hpp"

namespace foregate::test {
namespace {

using namespace std::string_literals;

TEST(ResponseHead, AStatusWithoutAReasonGetsTheStandardOne) {
    ResponseHead head;
    head.set_status("404 Gone Fishing ");
    EXPECT_EQ(head.status(), 404U);
    EXPECT_EQ(head.reason(), "Gone Fishing");
    head.set_status("404");
    EXPECT_EQ(head.reason(), "Not Found");
}

TEST(ResponseHead, RefusesWhatIsNotAFinalStatus) {
    for (const char* status :
         {"", "OK", "20", "2000", "+20", "100", "101 Switching", "200OK", "200 OK\r\nA: b"}) {
        EXPECT_THROW(ResponseHead().set_status(status), BadResponse) << status;
    }
}

TEST(ResponseHead, RepeatedFieldsStaySeparateAndInOrder) {
    ResponseHead head;
    head.add("Set-Cookie", " a=1\t");
    head.add("x-empty", "");
    head.add("Set-Cookie", "b=caf\xe9");
    EXPECT_EQ(head.field_lines(), "Set-Cookie: a=1\r\nx-empty: \r\nSet-Cookie: b=caf\xe9\r\n");
}

TEST(ResponseHead, AFieldThatCouldSplitTheResponseIsNeverKept) {
    ResponseHead head;
    for (const std::string& value : {"a\r\nB: c"s, "a\n"s, "\ra"s, "a\0b"s, "\x7f"s}) {
        EXPECT_THROW(head.add("A", value), BadResponse) << value;
    }
    for (const char* name : {"", "A B", "A:", "A\r\nB", " A", "\xe9"}) {
        EXPECT_THROW(head.add(name, "a"), BadResponse) << name;
    }
    EXPECT_EQ(head.field_lines(), "");
}

TEST(ResponseHead, HopByHopFieldsAreDropped) {
    ResponseHead head;
    for (const char* name : {"connection", "Keep-Alive", "TRANSFER-ENCODING", "Upgrade", "Trailer",
                             "TE", "Proxy-Connection"}) {
        head.add(name, "a");
    }
    EXPECT_EQ(head.field_lines(), "");
    EXPECT_FALSE(head.asks_to_close());
    head.add("Connection", "Close");
    EXPECT_TRUE(head.asks_to_close());
}

TEST(ResponseHead, TheLengthIsOneNumber) {
    ResponseHead head;
    head.add("content-length", " 12 ");
    head.add("Content-Length", "12");
    for (const char* length : {"13", "", "-12", "12, 12"}) {
        EXPECT_THROW(head.add("Content-Length", length), BadResponse) << length;
    }
    EXPECT_EQ(head.content_length(), 12U);
    EXPECT_EQ(head.field_lines(), "");
}

TEST(ResponseHead, ItsSizeIsLimited) {
    ResponseHead head;
    const std::string half(max_response_head / 2, 'v');
    head.add("A", half);
    EXPECT_THROW(head.add("B", half), BadResponse);
}

TEST(ResponseHead, Only204And304ForbidABody) {
    for (unsigned status = 200; status < 600; ++status) {
        EXPECT_EQ(ResponseHead(status).allows_body(), status != 204 && status != 304) << status;
    }
}

}  // namespace
}  // namespace foregate::test
