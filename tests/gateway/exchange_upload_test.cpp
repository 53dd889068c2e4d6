#include "foregate/gateway/exchange.hpp"

#include <gtest/gtest.h>

#include "gateway/serving.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

using Upload = Serving;
INSTANTIATE_TEST_SUITE_P(Loops, Upload, one_and_three_loops());

// Answers at once, and then sends each piece of the body back as it arrives.
Task<> mirror(Exchange& exchange) {
    exchange.respond(ResponseHead(200));
    for (;;) {
        const std::string_view bytes = co_await exchange.read_body();
        if (bytes.empty()) break;
        co_await exchange.write(bytes);
    }
}

// Notes when it starts to collect the body, whether it gets all of it, and when it ends.
Task<> collect(Exchange& exchange, Journal& journal) {
    const Journal::Farewell farewell(journal, "ended");
    journal.note("reading");
    co_await exchange.spool_body();
    journal.note("whole");
}

TEST_P(Upload, ALargeBodyIsSpooledWholeInEitherFraming) {
    serve(echo);
    const std::string body = patterned(5 * spool_memory);
    Client client = connect();
    EXPECT_TRUE(client.ask(upload_head(body.size()) + body).body == body);
    client.send(chunked_head);
    for (const std::string& piece : Random().split(body, 100000)) client.send(chunk(piece));
    EXPECT_TRUE(client.ask(chunk("")).body == body);
}

TEST_P(Upload, MaxBodyIsExact) {
    route.max_body = 3;
    serve(echo);
    EXPECT_EQ(connect().ask(upload_head(3) + "abc").status, 200U);
    EXPECT_EQ(connect().ask(chunked_head + chunk("abc") + chunk("")).status, 200U);
    EXPECT_EQ(connect().ask(chunked_head + chunk("abc") + chunk("d") + chunk("")).status, 413U);
}

TEST_P(Upload, AFullSpoolGets503AndIsFreeAgainAfterwards) {
    settings.max_spool = 2 * spool_memory;
    serve(echo);
    const std::string body = patterned(settings.max_spool);
    const Response refused = connect().ask(upload_head(body.size() + 1) + body + "a");
    EXPECT_EQ(refused.status, 503U);
    EXPECT_NE(refused.header("Retry-After"), "");
    EXPECT_TRUE(connect().ask(upload_head(body.size()) + body).body == body);
}

TEST_P(Upload, BodyAndResponseStreamInStep) {
    serve(mirror);
    Client client = begin(chunked_head);
    const Response head = client.read_head();
    for (const std::string_view word : {"ping", "pong"}) {
        client.send(chunk(word));
        EXPECT_EQ(client.read_chunks(word.size()), word);
    }
    client.send(chunk(""));
    EXPECT_TRUE(client.read_body(head).whole);
}

TEST_P(Upload, AHandlerThatAnswersFirstStillInvitesTheBody) {
    serve(mirror);
    Client client = begin(upload_head(3, "Expect: 100-continue\r\n"));
    EXPECT_EQ(client.read_head().status, 100U);
    EXPECT_EQ(client.ask("abc").body, "abc");
}

TEST_P(Upload, AClientMaySendEverythingBeforeItReadsAnything) {
    serve(mirror);
    const std::string body = patterned(flood);
    const Response response = connect().ask(upload_head(flood) + body);
    EXPECT_TRUE(response.whole && response.body == body);
}

TEST_P(Upload, AHandlerThatDoesNotReadHoldsItsClientBack) {
    serve([this](Exchange& exchange) -> Task<> {
        co_await gate.pass();
        co_await echo(exchange);
    });
    const std::string body = patterned(flood);
    Client client = begin(upload_head(flood));
    const std::size_t sent = client.send_until_stalled(body);
    EXPECT_LT(sent, flood / 2);
    gate.open();
    EXPECT_TRUE(client.ask(body.substr(sent)).body == body);
}

TEST_P(Upload, AResetIsHeardBehindABodyThatNobodyReads) {
    serve([this](Exchange& exchange) -> Task<> {
        co_await exchange.wait_for_departure();
        journal.note("left");
    });
    Client client = begin(upload_head(flood));
    EXPECT_LT(client.send_until_stalled(patterned(flood)), flood);
    client.reset();
    journal.await("left");
}

TEST_P(Upload, ABodyCutByAHalfCloseIsNeverWhole) {
    serve([this](Exchange& exchange) { return collect(exchange, journal); });
    for (const std::string& start : {upload_head(4) + "abc", chunked_head + "3\r\nabc\r\n0\r\n"}) {
        Client client = begin(start);
        client.half_close();
        EXPECT_EQ(client.read_response().status, 400U);
    }
    EXPECT_EQ(journal.text(), "reading, ended, reading, ended");
}

TEST_P(Upload, ABodyCutByAResetIsNeverWhole) {
    serve([this](Exchange& exchange) { return collect(exchange, journal); });
    Client client = begin(upload_head(4) + "abc");
    journal.await("reading");
    client.reset();
    journal.await("ended");
    EXPECT_EQ(journal.text(), "reading, ended");
}

TEST_P(Upload, AStalledBodyGets408AndIsNotTheBackendsTimeout) {
    route.timeout = 1ms;
    settings.io_timeout = moment;
    serve([](Exchange& exchange) {
        exchange.await_backend("echo");
        return echo(exchange);
    });
    EXPECT_EQ(connect().ask(upload_head(4) + "abc").status, 408U);
}

TEST_P(Upload, AMalformedBodyCutsAResponseThatHasBegun) {
    serve(mirror);
    Client client = begin(chunked_head);
    const Response head = client.read_head();
    client.send("nonsense\r\n");
    EXPECT_FALSE(client.read_body(head).whole);
}

TEST_P(Upload, APieceOfTheBodyOutlivesItsConnection) {
    serve([this](Exchange& exchange) -> Task<> {
        const std::string_view piece = co_await exchange.read_body();
        const std::string copy(piece);
        journal.note("read");
        co_await exchange.wait_for_departure();
        journal.note(piece == copy ? "piece intact" : "piece changed");
    });
    Client client = begin(upload_head(2000) + patterned(1000));
    journal.await("read");
    client.reset();
    journal.await("piece");
    EXPECT_EQ(journal.text(), "read, piece intact");
}

TEST_P(Upload, AHandlerStillReadingWhenItsResponseHasGoneIsCancelled) {
    serve([this](Exchange& exchange) {
        exchange.respond(ResponseHead(204));
        return collect(exchange, journal);
    });
    Client client = begin(upload_head(4) + "abc");
    EXPECT_EQ(client.read_head().header("Connection"), "close");
    journal.await("ended");
    EXPECT_EQ(journal.text(), "reading, ended");
}

}  // namespace
}  // namespace foregate::test
