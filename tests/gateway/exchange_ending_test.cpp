#include "foregate/gateway/exchange.hpp"

#include <gtest/gtest.h>

#include "gateway/serving.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

// Each way in which a request can end early, at each point that its handler can have reached.
class Ending : public Serving {
protected:
    /// Serves a handler that runs `prepare`, and then waits at the gate for its last words.
    void serve_waiting(Handle prepare) {
        serve([this, prepare = std::move(prepare)](Exchange& exchange) -> Task<> {
            const Journal::Farewell farewell(journal, "ended");
            co_await prepare(exchange);
            journal.note("waiting");
            co_await gate.pass();
            journal.note("resumed");
            co_await say(exchange, "done");
        });
    }

    void serve_queued() {
        serve_waiting(
            [this](Exchange& exchange) -> Task<> { co_return exchange.await_turn(ticket); });
    }

    Client waiting_client() {
        Client client = begin(get_root);
        journal.await("waiting");
        return client;
    }

    void expect_cancelled() {
        journal.await("ended");
        EXPECT_EQ(journal.text(), "waiting, ended");
    }

    void TearDown() override { server.reset(); }

    const std::shared_ptr<Ticket> ticket = std::make_shared<Ticket>();
};
INSTANTIATE_TEST_SUITE_P(Loops, Ending, one_and_three_loops());

Task<> start_backend(Exchange& exchange) { co_return exchange.await_backend("backend"); }

Task<> start_stream(Exchange& exchange) {
    exchange.await_backend("backend");
    return say(exchange, "start ");
}

Task<> abort_soon(Exchange& exchange) {
    co_await Loop::current().yield();
    exchange.abort(HttpError(502, "aborted on purpose"));
}

TEST_P(Ending, AnythingThrownIs500) {
    serve([](Exchange&) -> Task<> { throw 42; });  // NOLINT(bugprone-std-exception-baseclass)
    EXPECT_EQ(begin(get_root).read_response().status, 500U);
}

TEST_P(Ending, AHandlerThatWritesToNobodyForEverEndsAtTimeout) {
    route.timeout = moment;
    serve([this](Exchange& exchange) -> Task<> {
        const Journal::Farewell farewell(journal, "ended");
        exchange.respond(ResponseHead(204));
        for (;;) co_await exchange.write("unwanted");
    });
    const Client client = begin(get_root);
    journal.await("ended");
    EXPECT_EQ(journal.text(), "ended");
}

TEST_P(Ending, NoHeadWithinTimeoutIs504AndTheConnectionGoesOn) {
    route.timeout = moment;
    serve_waiting(start_backend);
    Client client = connect();
    EXPECT_EQ(client.ask(get_root).status, 504U);
    expect_cancelled();
    gate.open();
    EXPECT_EQ(client.ask(get_root).body, "done");
}

TEST_P(Ending, ALiveStreamOutlastsTimeout) {
    route.timeout = 1ms;
    serve([](Exchange& exchange) -> Task<> {
        co_await start_stream(exchange);
        co_await sleep_for(moment);
        co_await exchange.write("done");
    });
    EXPECT_EQ(connect().ask(get_root).body, "start done");
}

TEST_P(Ending, ARequestRefusedAfterQueueTimeoutNeverRuns) {
    route.timeout = 1ms;
    route.queue_timeout = moment;
    serve_queued();
    const Response response = connect().ask(get_root);
    EXPECT_EQ(response.status, 503U);
    EXPECT_NE(response.header("Retry-After"), "");
    expect_cancelled();
    EXPECT_FALSE(ticket->take(Clock::now()));
}

TEST_P(Ending, ATakenTicketTradesQueueTimeoutForTimeout) {
    route.queue_timeout = 1ms;
    route.timeout = moment;
    ASSERT_TRUE(ticket->take(Clock::now()));
    serve_queued();
    EXPECT_EQ(connect().ask(get_root).status, 504U);
}

TEST_P(Ending, ATicketTakenLaterStartsTimeoutByItself) {
    route.queue_timeout = 0s;
    route.timeout = moment;
    serve_queued();
    Client client = waiting_client();
    ASSERT_TRUE(ticket->take(Clock::now()));
    EXPECT_EQ(client.read_response().status, 504U);
}

TEST_P(Ending, ARequestWhoseClientResetsInTheQueueNeverRuns) {
    serve_queued();
    waiting_client().reset();
    expect_cancelled();
    EXPECT_FALSE(ticket->take(Clock::now()));
}

TEST_P(Ending, ARequestWhoseClientResetsBeforeItQueuesNeverRuns) {
    serve([this](Exchange& exchange) -> Task<> {
        const Journal::Farewell farewell(journal, "ended");
        journal.note("waiting");
        co_await exchange.wait_for_departure();
        exchange.await_turn(ticket);
        co_await hang();
    });
    waiting_client().reset();
    expect_cancelled();
    EXPECT_FALSE(ticket->take(Clock::now()));
}

TEST_P(Ending, ARunningHandlerHearsOfAResetAndMayFinish) {
    serve_waiting([](Exchange& exchange) -> Task<> {
        co_await start_stream(exchange);
        co_await exchange.wait_for_departure();
        EXPECT_FALSE(exchange.wants_output());
    });
    Client client = begin(get_root);
    client.read_head();
    client.reset();
    gate.open();
    journal.await("ended");
    EXPECT_EQ(journal.text(), "waiting, resumed, ended");
}

TEST_P(Ending, AHandlerThatIgnoresAResetIsCancelledAfterTimeout) {
    route.timeout = moment;
    serve_waiting(start_stream);
    waiting_client().reset();
    expect_cancelled();
}

TEST_P(Ending, AClientThatHalfClosesStillGetsItsResponse) {
    serve_waiting(start_backend);
    Client client = waiting_client();
    client.half_close();
    gate.open();
    const Response response = client.read_response();
    EXPECT_EQ(response.body, "done");
    EXPECT_TRUE(response.whole && client.is_closed());
}

TEST_P(Ending, SilenceTowardsAHalfClosedClientEndsTheStream) {
    route.timeout = moment;
    serve_waiting(start_stream);
    Client client = waiting_client();
    client.half_close();
    EXPECT_FALSE(client.read_response().whole);
    expect_cancelled();
}

TEST_P(Ending, AHalfClosedClientThatReadsSlowlyIsNotTheBackendsSilence) {
    route.timeout = moment;
    settings.max_spool = spool_memory;
    serve([this](Exchange& exchange) -> Task<> {
        exchange.await_backend("backend");
        const Task<> writing = say(exchange, patterned(flood));
        co_await Loop::current().yield();  // The loop's clock catches up.
        co_await sleep_for(3 * moment);
        journal.note("blocked");
        co_await sleep_for(3 * moment);
        journal.note("still blocked");
        co_await writing;
    });
    Client client = begin(get_root);
    journal.await("blocked");
    client.half_close();
    journal.await("still blocked");
    client.reset();
    EXPECT_EQ(journal.text(), "blocked, still blocked");
}

TEST_P(Ending, AResetAfterAHalfCloseIsHeard) {
    serve_queued();
    Client client = waiting_client();
    client.half_close();
    client.reset();
    expect_cancelled();
}

TEST_P(Ending, WorkAfterTheResponseDelaysNoLaterRequest) {
    serve_waiting([](Exchange& exchange) -> Task<> {
        co_await start_stream(exchange);
        exchange.finish();
    });
    Client client = connect();
    for (int round = 0; round < 2; ++round) EXPECT_EQ(client.ask(get_root).body, "start ");
    journal.await("waiting, waiting");
    gate.open();
    journal.await("resumed, ended");
}

TEST_P(Ending, WorkAfterTheResponseIsCancelledAfterTimeout) {
    route.timeout = moment;
    serve_waiting([](Exchange& exchange) -> Task<> { co_return exchange.respond_plainly(200); });
    EXPECT_TRUE(connect().ask(get_root).whole);
    expect_cancelled();
}

TEST_P(Ending, ATaskBesideTheHandlerMayAbortItBeforeOrAfterTheHead) {
    serve([this](Exchange& exchange) -> Task<> {
        const Journal::Farewell farewell(journal, "ended");
        if (exchange.request().query == "late") co_await start_stream(exchange);
        const Task<> beside = abort_soon(exchange);
        co_await hang();
    });
    Client client = connect();
    EXPECT_EQ(client.ask(get_root).status, 502U);
    EXPECT_FALSE(client.ask(head_of("GET /?late")).whole);
    journal.await("ended, ended");
}

TEST_P(Ending, DestroyingTheServerCancelsItsHandlers) {
    serve_waiting(start_stream);
    Client client = waiting_client();
    const Response head = client.read_head();
    server.reset();
    EXPECT_EQ(journal.text(), "waiting, ended");
    EXPECT_FALSE(client.read_body(head).whole);
}

TEST_P(Ending, ClientsThatLeaveAtAnyByteHarmNoOther) {
    serve([](Exchange& exchange) -> Task<> {
        co_await echo(exchange);
        co_await Loop::current().yield();
        co_await exchange.write("more");
    });
    const std::string wire = chunked_head + chunk("abc") + chunk("") + upload_head(3) + "abc";
    for (std::size_t size = 0; size <= wire.size(); ++size) {
        begin(wire.substr(0, size)).reset();
        static_cast<void>(begin(wire.substr(0, size)));
    }
    EXPECT_EQ(connect().ask(wire).body, "abcmore");
    server->stop();
}

}  // namespace
}  // namespace foregate::test
