#include "foregate/gateway/handlers.hpp"

#include <gtest/gtest.h>

#include "gateway/servlets.hpp"

namespace foregate::test {
namespace {

Task<> hello_coroutine(Exchange& exchange) {
    if (exchange.request().query == "fail") throw HttpError(403);
    return say(exchange, "hello");
}

void hello_call(Call& call) {
    if (call.request().query == "fail") throw HttpError(403);
    call.write("hello");
}

void hello_later(Call& call) {
    call.start_async()->post([](AsyncContext& own) {
        if (own.request().query == "fail") throw HttpError(403);
        own.write("hello");
        own.complete();
    });
}

// Its parameter is the path, which names the kind of handler.
class Filters : public ServerTest, public testing::WithParamInterface<std::string> {
protected:
    Client serve_within(const Route::Filters& filters) {
        serve({{"/coroutine", coroutine_handler(hello_coroutine), filters},
               {"/callback", callback_handler(hello_call), filters},
               {"/blocking", blocking_handler(hello_call), filters},
               {"/async", blocking_handler(hello_later), filters}});
        return connect();
    }

    std::shared_ptr<Filter> stamp(const std::string& name) {
        return make_filter([this, name](Exchange& exchange, Handler& next) -> Task<> {
            exchange.edit_head([name](ResponseHead& head) { head.add("X-Stamp", name); });
            journal.note(name + " in");
            co_await next.handle(exchange);
            journal.note(name +
                         (exchange.state() == Exchange::State::unanswered ? " early" : " out"));
        });
    }

    static std::string request(std::string_view query = {}) {
        return head_of(ascii::concat("GET /", GetParam(), "?", query));
    }
};
INSTANTIATE_TEST_SUITE_P(Kinds, Filters,
                         testing::Values("coroutine", "callback", "blocking", "async"),
                         [](const auto& test) { return test.param; });

TEST_P(Filters, TheyNestAroundTheWholeResponseAndEditItsHeadFromWithin) {
    const Response response = serve_within({stamp("a"), stamp("b")}).ask(request());
    EXPECT_EQ(response.body, "hello");
    EXPECT_TRUE(contains(response.head, "X-Stamp: b\r\nX-Stamp: a\r\n"));
    journal.await("a out");
    EXPECT_EQ(journal.text(), "a in, b in, b out, a out");
}

TEST_P(Filters, TheHeadOfAnErrorIsEditedToo) {
    const Response response = serve_within({stamp("a")}).ask(request("fail"));
    EXPECT_EQ(response.status, 403U);
    EXPECT_EQ(response.header("X-Stamp"), "a");
}

TEST_P(Filters, OneThatAnswersKeepsTheRestFromRunning) {
    const auto refuse =
        make_filter([](Exchange& exchange, Handler&) { return say(exchange, "no"); });
    EXPECT_EQ(serve_within({refuse, stamp("a")}).ask(request()).body, "no");
    EXPECT_EQ(journal.text(), "");
}

TEST_P(Filters, AnEditThatThrowsIs500) {
    const auto broken = make_filter([](Exchange& exchange, Handler& next) {
        exchange.edit_head([](ResponseHead& head) { head.add("X-Bad", "a\r\nb"); });
        return next.handle(exchange);
    });
    Client client = serve_within({broken});
    EXPECT_EQ(client.ask(request()).status, 500U);
    EXPECT_EQ(client.ask(request("fail")).status, 500U);
}

class BlockingPool : public ServletTest {
protected:
    BlockingPool() : ServletTest(Kind::blocking) {}

    /// Each request is noted by its query, and waits for the cue `go`.
    void serve_held() {
        serve({at("/",
                  [this](Call& call) {
                      EXPECT_LE(++running, settings.threads);
                      journal.note(call.request().query);
                      cues.await("go");
                      --running;
                  }),
               {"/loop", callback_handler(hello_call)}});
    }

    Client held(const std::string& name) {
        Client client = begin(head_of("GET /?" + name));
        journal.await(name);
        return client;
    }

    /// Returns once the loop has seen what other clients did before.
    void expect_a_free_loop() {
        EXPECT_EQ(begin(head_of("GET /loop")).read_response().body, "hello");
    }

    std::atomic<unsigned> running = 0;
};

TEST_F(BlockingPool, RequestsBeyondItsThreadsWait) {
    settings.threads = 2;
    serve_held();
    std::vector<Client> all;
    for (const char* name : {"a", "b"}) all.push_back(held(name));
    while (all.size() < 8) all.push_back(begin(head_of("GET /?queued")));
    expect_a_free_loop();
    EXPECT_EQ(journal.text(), "a, b");
    cues.note("go");
    for (Client& client : all) EXPECT_EQ(client.read_response().status, 200U);
}

TEST_F(BlockingPool, ARequestThatWasRefusedOrAbandonedNeverRuns) {
    settings.threads = 1;
    route.queue_timeout = 300ms;
    serve_held();
    Client first = held("first");
    Client leaver = begin(head_of("GET /?abandoned"));
    expect_a_free_loop();
    leaver.reset();
    const Response refusal = begin(head_of("GET /?refused")).read_response();
    EXPECT_EQ(refusal.status, 503U);
    EXPECT_EQ(refusal.header("Retry-After"), "5");
    cues.note("go");
    EXPECT_EQ(first.read_response().status, 200U);
    EXPECT_EQ(first.ask(head_of("GET /?last")).status, 200U);
    EXPECT_EQ(journal.text(), "first, last");
}

TEST_F(BlockingPool, AHandlerThatIsStuckGets504) {
    route.timeout = moment;
    serve_held();
    EXPECT_EQ(held("stuck").read_response().status, 504U);
    cues.note("go");
}

TEST_F(BlockingPool, ParkedRequestsHoldNoThread) {
    settings.threads = 1;
    constexpr std::size_t count = 50;
    serve_calls([waiting = std::make_shared<std::vector<Context>>()](Call& call) {
        waiting->push_back(call.start_async());
        if (waiting->size() < count) return;
        for (const Context& each : *waiting) each->complete();
    });
    std::vector<Client> all;
    while (all.size() < count) all.push_back(begin(get_root));
    for (Client& client : all) EXPECT_EQ(client.read_response().status, 200U);
}

TEST_F(BlockingPool, ItNeedsAThread) {
    settings.threads = 0;
    EXPECT_THROW(serve_held(), SettingError);
}

using Place = EitherKind;
INSTANTIATE_TEST_SUITE_P(Kinds, Place, both_kinds(), kind_name);

TEST_P(Place, ListenersRunWhereTheirHandlerDid) {
    const auto note = [this] { journal.note(Loop::is_this_thread() ? "loop" : "pool"); };
    serve_calls([this, note](Call& call) {
        note();
        start(call).add_listener({.on_complete = [note](AsyncContext&) { note(); }});
    });
    const Client client = parked();
    context->complete();
    EXPECT_EQ(heard(), kind == Kind::callback ? "loop, complete, loop" : "pool, complete, pool");
}

}  // namespace
}  // namespace foregate::test
