#include "foregate/gateway/io/watchdog.hpp"

#include <gtest/gtest.h>

#include "gateway/servlets.hpp"

namespace foregate::test {
namespace {

// What each of these runs holds its loop until the watchdog has named the route.
class Watchdog : public ServletTest {
protected:
    Watchdog() : ServletTest(Kind::callback) {}

    void block() { logged.await("blocked for over a second, in the route /slow,"); }

    void expect_named(std::shared_ptr<Handler> handler) {
        serve({{"/slow", std::move(handler)}, {"/quick", callback_handler([](Call&) {})}});
        Client client = begin(head_of("GET /slow/page"));
        EXPECT_EQ(begin(head_of("GET /quick")).read_response().status, 200U);
        gate.open();
        EXPECT_EQ(client.read_response().status, 200U);
        EXPECT_FALSE(contains(logged.text(), "/quick"));
    }
};

TEST_F(Watchdog, NamesTheRouteOfACoroutineAfterAWait) {
    expect_named(coroutine_handler([this](Exchange& exchange) -> Task<> {
        co_await gate.pass();
        block();
        exchange.respond_plainly(200);
    }));
}

TEST_F(Watchdog, NamesTheRouteOfACallback) {
    expect_named(callback_handler([this](Call&) { block(); }));
}

TEST_F(Watchdog, NamesTheRouteOfAListener) {
    expect_named(callback_handler([this](Call& call) {
        call.start_async(moment)->add_listener({.on_timeout = [this](AsyncContext& own) {
            block();
            own.complete();
        }});
    }));
}

}  // namespace
}  // namespace foregate::test
