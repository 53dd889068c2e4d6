#include "foregate/gateway/http1/connection.hpp"

#include <gtest/gtest.h>

#include "gateway/serving.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

using Http1 = Serving;
INSTANTIATE_TEST_SUITE_P(Loops, Http1, one_and_three_loops());

Task<> tell_target(Exchange& exchange) {
    return say(exchange, std::string(exchange.request().target));
}

void expect_refusal(Client client, unsigned status) {
    const Response response = client.read_response();
    EXPECT_EQ(response.status, status);
    EXPECT_EQ(response.header("Connection"), "close");
    EXPECT_TRUE(response.whole && client.is_closed());
}

TEST_P(Http1, AConnectionIsKeptUntilTheClientSaysClose) {
    serve(tell_target);
    Client client = connect();
    EXPECT_EQ(client.ask(head_of("GET /a")).body, "/a");
    EXPECT_EQ(client.ask("\r\n" + head_of("GET /b", "Connection: close\r\n")).body, "/b");
    EXPECT_TRUE(client.is_closed());
}

TEST_P(Http1, Http10IsKeptOnlyOnRequest) {
    serve(tell_target);
    Client client = connect();
    EXPECT_EQ(client.ask("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n").header("Connection"),
              "keep-alive");
    EXPECT_EQ(client.ask("GET /b HTTP/1.0\r\n\r\n").body, "/b");
    EXPECT_TRUE(client.is_closed());
}

TEST_P(Http1, PipelinedRequestsAreAnsweredInOrderWhateverTheSplit) {
    serve(echo);
    const std::string wire = upload_head(3) + "one" + get_root + chunked_head + chunk("th") +
                             chunk("ree") + "0\r\nTrailer: a\r\n\r\n";
    Client client = connect();
    for (const Pieces& pieces : every_split(wire)) {
        for (const std::string& piece : pieces) client.send(piece);
        for (const char* body : {"one", "", "three"}) ASSERT_EQ(client.read_response().body, body);
    }
}

TEST_P(Http1, APipelineLongerThanTheInboxIsServedAfterAHalfClose) {
    serve(tell_target);
    Client client = connect();
    const std::string padding = "Padding: " + std::string(1000, 'p') + "\r\n";
    for (int i = 0; i < 200; ++i) client.send(head_of(ascii::concat("GET /", i), padding));
    client.half_close();
    for (int i = 0; i < 200; ++i) ASSERT_EQ(client.read_response().body, ascii::concat("/", i));
    EXPECT_TRUE(client.is_closed());
}

TEST_P(Http1, ARefusedHeadReachesNoHandlerAndNeitherDoesWhatFollowsIt) {
    serve([this](Exchange&) -> Task<> { co_return journal.note("handled"); });
    expect_refusal(begin(upload_head(0, "Transfer-Encoding: chunked\r\n") + get_root), 400);
    expect_refusal(begin(head_of("POST /", "Transfer-Encoding: gzip\r\n") + get_root), 501);
    expect_refusal(begin(head_of("GET /" + std::string(20000, 'a')) + get_root), 414);
    expect_refusal(begin(head_of("GET /", "A: " + std::string(300000, 'a') + "\r\n")), 431);
    EXPECT_EQ(journal.text(), "");
}

TEST_P(Http1, NoPartOfAMalformedBodyBecomesARequest) {
    serve(echo);
    // Decoded afresh from where it was refused, this body would end just before `get_root`.
    expect_refusal(begin(chunked_head + chunk("\r\n" + get_root) + "0\r\nA: \x01"), 400);
}

TEST_P(Http1, AnUnreadBodyIsSkippedIfItHasArrivedAndElseEndsTheConnection) {
    serve(tell_target);
    Client client = connect();
    EXPECT_EQ(client.ask(upload_head(get_root.size()) + get_root).body, "/");
    EXPECT_EQ(client.ask(head_of("GET /next")).body, "/next");
    EXPECT_EQ(client.ask(upload_head(10) + "half").header("Connection"), "close");
    EXPECT_TRUE(client.is_closed());
}

TEST_P(Http1, AHeadThatIsCutShortGets400) {
    serve(echo);
    Client client = begin("GET / HT");
    client.half_close();
    expect_refusal(std::move(client), 400);
}

TEST_P(Http1, ASlowHeadGets408AndASilentClientJustAClose) {
    settings.head_timeout = 500ms;  // Enough for a busy machine to send the first bytes.
    serve(echo);
    Client silent = connect();
    expect_refusal(begin("GET / HT"), 408);
    EXPECT_TRUE(silent.is_closed());
}

TEST_P(Http1, AnIdleConnectionIsClosedAfterKeepAlive) {
    settings.keep_alive = moment;
    serve(echo);
    Client client = connect();
    EXPECT_EQ(client.ask(get_root).header("Connection"), "");
    EXPECT_TRUE(client.is_closed());
}

TEST_P(Http1, ContinueIsSentWhenTheHandlerAsksForTheBody) {
    serve(echo);
    Client client = connect();
    for (int round = 0; round < 2; ++round) {
        client.send(upload_head(3, "Expect: 100-continue\r\n"));
        EXPECT_EQ(client.read_head().status, 100U);
        EXPECT_EQ(client.ask("abc").body, "abc");
    }
}

TEST_P(Http1, ABodyThatIsTooLargeIsNeverInvited) {
    route.max_body = 2;
    serve(echo);
    expect_refusal(begin(upload_head(3, "Expect: 100-continue\r\n")), 413);
}

TEST_P(Http1, ARefusalIsReadableByAClientThatGoesOnSending) {
    route.max_body = 1000;
    serve(echo);
    expect_refusal(begin(upload_head(flood) + patterned(flood)), 413);
    expect_refusal(begin(chunked_head + chunk(patterned(flood))), 413);
}

TEST_P(Http1, TheRequestKnowsBothEndsAndBelievesALocalProxy) {
    serve([](Exchange& exchange) {
        const Request& request = exchange.request();
        return say(exchange, ascii::concat(request.scheme(), " ", request.client.address, " ",
                                           request.server.address, ":", request.server.port));
    });
    Client client = connect();
    const std::string fields = "X-Forwarded-For: 192.0.2.7\r\nX-Forwarded-Proto: https\r\n";
    EXPECT_EQ(client.ask(head_of("GET /", fields)).body, "https 192.0.2.7 " + address.text());
    EXPECT_EQ(client.ask(get_root).body, "http 127.0.0.1 " + address.text());
}

}  // namespace
}  // namespace foregate::test
