#include "foregate/protocols/http/response_head.hpp"

#include <gtest/gtest.h>

#include "foregate/protocols/http/error.hpp"
#include "protocols/requests.hpp"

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

TEST(ResponseHead, WhatItIsMadeWithIsChecked) {
    EXPECT_EQ(ResponseHead(201, {{"A", "1"}, {"B", "2"}}).field_lines(), "A: 1\r\nB: 2\r\n");
    EXPECT_THROW(ResponseHead(101), BadResponse);
    EXPECT_THROW(ResponseHead(200, {{"A", "1\r\nB: 2"}}), BadResponse);
}

TEST(ResponseHead, FieldsAreFoundAndRemovedByTheirWholeNameInAnyCase) {
    ResponseHead head(200, {{"A", "1: 2"}, {"AB", "3"}, {"a", ""}});
    EXPECT_EQ(head.values("A"), (std::vector<std::string>{"1: 2", ""}));
    head.remove("a");
    EXPECT_TRUE(head.values("A").empty());
    EXPECT_EQ(head.field_lines(), "AB: 3\r\n");
}

TEST(ResponseHead, RemovingAFieldUndoesWhatItMeant) {
    ResponseHead head(200, {{"Content-Length", "1"}, {"Connection", "close"}, {"Date", "today"}});
    for (const char* name : {"content-length", "connection", "date"}) head.remove(name);
    EXPECT_FALSE(head.content_length());
    EXPECT_FALSE(head.asks_to_close());
    EXPECT_FALSE(head.has_date());
}

TEST(ResponseHead, ASwitchNamesItsProtocolAndHasNoLength) {
    ResponseHead head(200, {{"A", "1"}, {"Content-Length", "0"}});
    const auto request =
        parsed(head_of("GET /", "Connection: keep-alive, Upgrade\r\nUpgrade: other, ECHO\r\n"));
    head.switch_to("echo", *request);
    EXPECT_TRUE(head.switches_protocols());
    EXPECT_EQ(head.reason(), "Switching Protocols");
    EXPECT_EQ(head.field_lines(), "A: 1\r\nConnection: Upgrade\r\nUpgrade: echo\r\n");
    EXPECT_FALSE(head.content_length());
}

TEST(ResponseHead, ASwitchIsRefusedUnlessAPlainRequestAsksForIt) {
    const std::string asks = "Connection: upgrade\r\nUpgrade: echo\r\n";
    for (const std::string& request :
         {head_of("GET /", "Upgrade: echo\r\n"), head_of("GET /", "Connection: upgrade\r\n"),
          head_of("HEAD /", asks), head_of("POST /", asks + "Content-Length: 1\r\n"),
          "GET / HTTP/1.0\r\n" + asks + "\r\n"}) {
        ResponseHead head;
        const auto asking = parsed(request);
        EXPECT_EQ(refusal_of([&] { head.switch_to("echo", *asking); }), 400U) << request;
        EXPECT_EQ(head.status(), 200U);
    }
}

}  // namespace
}  // namespace foregate::test
