#include "foregate/protocols/http/request.hpp"

#include <gtest/gtest.h>

#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

TEST(Request, AHeaderLookUpIgnoresCaseAndGivesTheFirst) {
    const auto request = parsed(head_of("GET /", "X-A: 1\r\nx-a: 2\r\n"));
    EXPECT_EQ(request->header("x-A"), "1");
    EXPECT_FALSE(request->header("X-B"));
}

TEST(Request, TheHostNameHasNoPort) {
    EXPECT_EQ(parsed(head_of("GET http://a.test:81/"))->host_name(), "a.test");
    EXPECT_EQ(parsed(head_of("GET http://[::1]:81/"))->host_name(), "[::1]");
}

TEST(Request, OnlyKnownMethodsAreIdempotent) {
    for (const char* start : {"GET /", "HEAD /", "PUT /", "DELETE /", "OPTIONS /"}) {
        EXPECT_TRUE(parsed(head_of(start))->is_idempotent()) << start;
    }
    for (const char* start : {"POST /", "PATCH /", "BREW /", "get /"}) {
        EXPECT_FALSE(parsed(head_of(start))->is_idempotent()) << start;
    }
}

TEST(Request, AnAuthorityIsAHostAndAnOptionalPort) {
    for (const char* text :
         {"a", "a_b.test.", "a:", "a:65535", "1.2.3.4:80", "[::1]", "[::1]:80"}) {
        EXPECT_TRUE(is_authority(text)) << text;
    }
    for (const char* text : {"", ":80", "a:65536", "a:b", "a:1:2", "a b", "a,b", "u@a", "[]",
                             "[::1", "[::1]x", "::1"}) {
        EXPECT_FALSE(is_authority(text)) << text;
    }
}

TEST(Request, ARedirectIsAGetWithoutTheBodyThatOutlivesItsOrigin) {
    auto origin = parsed(head_of("POST /old?a", "Content-Length: 3\r\nContent-Type: a/b\r\n"
                                                "Expect: 100-continue\r\nCookie: c\r\n"));
    origin->secure = true;
    origin->client = {.address = "192.0.2.1", .port = 7};
    const auto request = redirected_request(std::move(origin), std::string("/new/../page?b"));
    EXPECT_EQ(request->method, "GET");
    EXPECT_EQ(request->path.text(), "/page");
    EXPECT_EQ(request->query, "b");
    EXPECT_EQ(request->host, "example.org");
    EXPECT_EQ(request->scheme(), "https");
    EXPECT_EQ(request->client.address, "192.0.2.1");
    EXPECT_EQ(request->header("Cookie"), "c");
    EXPECT_EQ(request->fields.size(), 2U);
    EXPECT_FALSE(request->has_body || request->content_length);
}

TEST(Request, ARedirectedHeadStaysAHead) {
    EXPECT_EQ(redirected_request(parsed(head_of("HEAD /")), "/new")->method, "HEAD");
}

TEST(Request, AListIsSearchedItemByItemOverRepeatedHeaders) {
    const auto request =
        parsed(head_of("GET /", "X-List: a ,, Bee\r\nx-list: c\r\nX-Other: d\r\n"));
    for (const char* item : {"a", "bee", "C"}) EXPECT_TRUE(request->lists("X-List", item)) << item;
    for (const char* item : {"b", "d"}) EXPECT_FALSE(request->lists("X-List", item)) << item;
}

TEST(Request, ADispatchKeepsAllButThePathAndOutlivesTheStepsBetween) {
    auto request = parsed(head_of("PUT /first?q=1", "Content-Length: 3\r\n"));
    request = dispatched_request(request, "/second");
    request = dispatched_request(request, "/a/../third");
    EXPECT_EQ(request->method, "PUT");
    EXPECT_EQ(request->path.text(), "/third");
    EXPECT_EQ(request->query, "q=1");
    EXPECT_EQ(request->header("Content-Length"), "3");
    EXPECT_EQ(request->content_length, 3U);
    EXPECT_TRUE(request->has_body);
    EXPECT_EQ(request->origin->target, "/first?q=1");
}

TEST(Request, ATargetsOwnQueryWinsEvenIfItIsEmpty) {
    const auto request = parsed(head_of("GET /?old"));
    EXPECT_EQ(dispatched_request(request, "/?new")->query, "new");
    EXPECT_EQ(dispatched_request(request, "/?")->query, "");
}

TEST(Request, OnlyAPathFromTheRootCanBeDispatchedTo) {
    EXPECT_NO_THROW(check_dispatch_target("/a%20b?c"));
    for (const char* target : {"", "done", "*", "http://a.test/", "/a\r\nb", "/a#b", "/%00"}) {
        EXPECT_THROW(check_dispatch_target(target), std::invalid_argument) << target;
    }
}

}  // namespace
}  // namespace foregate::test
