#include "foregate/protocols/http1/response_writer.hpp"

#include <gtest/gtest.h>

#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

using http1::ResponseWriter;

constexpr std::time_t leap_day = 951782405;
// NOLINTBEGIN(bugprone-throwing-static-initialization)
const std::string date = "Date: Tue, 29 Feb 2000 00:00:05 GMT\r\n";
const std::string start = "HTTP/1.1 200 OK\r\n" + date;
// NOLINTEND(bugprone-throwing-static-initialization)

std::string written(const ResponseWriter& writer, std::initializer_list<std::string_view> runs = {},
                    std::time_t now = leap_day) {
    std::string out;
    writer.write_head(out, now);
    for (const std::string_view run : runs) {
        writer.begin_run(out, run.size());
        writer.end_run(out.append(run));
    }
    writer.end_body(out);
    return out;
}

ResponseHead with_length(unsigned status, std::uint64_t length) {
    ResponseHead head(status);
    head.set_content_length(length);
    return head;
}

TEST(ResponseWriter, ABodyWithALengthIsSentAsItIs) {
    EXPECT_EQ(written({with_length(200, 4), Version::http11, true, true}, {"ab", "cd"}),
              start + "Content-Length: 4\r\n\r\nabcd");
}

TEST(ResponseWriter, ABodyWithoutALengthIsChunked) {
    EXPECT_EQ(written({ResponseHead(), Version::http11, true, true}, {"a", "0123456789abcdefg"}),
              start + "Transfer-Encoding: chunked\r\n\r\n" +
                  "1\r\na\r\n11\r\n0123456789abcdefg\r\n0\r\n\r\n");
}

TEST(ResponseWriter, OnHttp10ABodyWithoutALengthEndsByClose) {
    const ResponseHead head;
    const ResponseWriter writer(head, Version::http10, true, true);
    EXPECT_EQ(written(writer, {"ab"}), start + "Connection: close\r\n\r\nab");
    EXPECT_TRUE(writer.ends_by_close());
    EXPECT_FALSE(writer.keeps_alive());
}

TEST(ResponseWriter, OnHttp10KeepAliveIsAnnounced) {
    EXPECT_EQ(written({with_length(200, 0), Version::http10, true, true}),
              start + "Content-Length: 0\r\nConnection: keep-alive\r\n\r\n");
}

TEST(ResponseWriter, AResponseWithoutABodyHasNoFinalChunk) {
    EXPECT_EQ(written({ResponseHead(), Version::http11, false, true}), start + "\r\n");
}

TEST(ResponseWriter, ALengthIsKeptWithoutABodyExceptOn204) {
    EXPECT_EQ(written({with_length(304, 7), Version::http11, false, true}),
              "HTTP/1.1 304 Not Modified\r\n" + date + "Content-Length: 7\r\n\r\n");
    EXPECT_EQ(written({with_length(204, 7), Version::http11, false, true}),
              "HTTP/1.1 204 No Content\r\n" + date + "\r\n");
}

TEST(ResponseWriter, EitherTheConnectionOrTheBackendMayAskToClose) {
    const std::string closing = start + "Connection: close\r\n\r\n";
    ResponseHead head;
    EXPECT_EQ(written({head, Version::http11, false, false}), closing);
    head.add("Connection", "close");
    EXPECT_EQ(written({head, Version::http11, false, true}), closing);
}

TEST(ResponseWriter, AnUnknownStatusKeepsTheSpaceBeforeItsEmptyReason) {
    EXPECT_EQ(written({ResponseHead(299), Version::http11, false, true}),
              "HTTP/1.1 299 \r\n" + date + "\r\n");
}

TEST(ResponseWriter, TheDateFollowsTheClockUnlessTheBackendGaveOne) {
    ResponseHead head;
    const ResponseWriter writer(head, Version::http11, false, true);
    EXPECT_TRUE(contains(written(writer, {}, leap_day + 1), "2000 00:00:06 GMT"));
    EXPECT_TRUE(contains(written(writer, {}, 0), "Date: Thu, 01 Jan 1970 00:00:00 GMT"));
    head.add("date", "today");
    EXPECT_EQ(written(writer), "HTTP/1.1 200 OK\r\ndate: today\r\n\r\n");
}

}  // namespace
}  // namespace foregate::test
