#include "foregate/gateway/router.hpp"

#include <gtest/gtest.h>

#include "gateway/serving.hpp"

namespace foregate::test {
namespace {

using Routing = Serving;
INSTANTIATE_TEST_SUITE_P(Loops, Routing, one_and_three_loops());

Route at(const std::string& path, Handle handle, const std::string& host = "") {
    return route_to(std::move(handle), {.path = path, .host = host});
}

// Answers with its name, and with what it sees of the request.
Handle named(const std::string& name) {
    return [name](Exchange& exchange) {
        const Request& request = exchange.request();
        return say(exchange, ascii::concat(name, " ", request.method, " ", request.mount(), "|",
                                           request.path.after(request.mount_size)));
    };
}

Handle redirect_to(const std::string& target) {
    return [target](Exchange& exchange) -> Task<> { co_return exchange.redirect(target); };
}

// Notes its passage in both directions, and refuses a request that has a header of its name.
class Checkpoint final : public Filter {
public:
    Checkpoint(Journal& journal, std::string name) : journal_(journal), name_(std::move(name)) {}

    Task<> filter(Exchange& exchange, Handler& next) override {
        journal_.note(name_ + " in");
        const Journal::Farewell farewell(journal_, name_ + " out");
        co_await Loop::current().yield();
        if (exchange.request().header(name_)) throw HttpError(403, "stopped by ", name_);
        co_await next.handle(exchange);
    }

private:
    Journal& journal_;
    std::string name_;
};

Route guarded(Route route, Journal& journal) {
    route.filters = {std::make_shared<Checkpoint>(journal, "a"),
                     std::make_shared<Checkpoint>(journal, "b")};
    return route;
}

std::string complaint_about(std::vector<Route> routes) {
    return message_of<SettingError>([&] { const Router router(std::move(routes)); });
}

TEST(Router, RefusesABadPathOrHostByItsKey) {
    for (const char* path : {"", "app", "/%zz"}) {
        EXPECT_TRUE(complaint_about({at(path, echo)}).starts_with("path: ")) << path;
    }
    for (const char* host : {"a.test:80", "http://a.test", "*.test"}) {
        EXPECT_TRUE(complaint_about({at("/", echo, host)}).starts_with("host: ")) << host;
    }
    EXPECT_EQ(complaint_about({at("/", echo, "[::1]")}), "");
}

TEST(Router, RefusesTwoSpellingsOfOnePlace) {
    EXPECT_TRUE(contains(complaint_about({at("/a", echo, "A.test."), at("//a/", echo, "a.test")}),
                         "two routes serve a.test/a"));
}

TEST(Router, DescribesItsRoutesInTheOrderTried) {
    EXPECT_EQ(Router({at("/", echo), at("/a/", echo, "a.test")}).describe(),
              "a.test/a -> test, / -> test");
}

TEST_P(Routing, TheLongestPrefixOfWholeSegmentsWins) {
    serve({at("/", named("root")), at("/a/b/", named("deep")), at("/a", named("shallow"))});
    Client client = connect();
    EXPECT_EQ(client.ask(head_of("GET /a/b")).body, "deep GET /a/b|");
    EXPECT_EQ(client.ask(head_of("GET /a/bc")).body, "shallow GET /a|/bc");
    EXPECT_EQ(client.ask(head_of("GET /ab")).body, "root GET |/ab");
    EXPECT_EQ(client.ask(head_of("GET /x/..//%61/b/c//d")).body, "deep GET /a/b|/c//d");
}

TEST_P(Routing, AHostBreaksATieButDoesNotBeatALongerPrefix) {
    serve({at("/", named("any")), at("/", named("own"), "a.test"), at("/b", named("long"))});
    Client client = connect();
    EXPECT_EQ(client.ask(head_of("GET http://A.Test.:81/")).body, "own GET |/");
    EXPECT_EQ(client.ask(head_of("GET http://b.test/")).body, "any GET |/");
    EXPECT_EQ(client.ask(head_of("GET http://a.test/b")).body, "long GET /b|");
}

TEST_P(Routing, NoRouteIs404AndOptionsAboutTheServerNeedsNone) {
    serve({at("/a", named("a"))});
    Client client = connect();
    EXPECT_EQ(client.ask(head_of("GET /b")).body, "404 Not Found\n");
    EXPECT_EQ(client.ask(head_of("OPTIONS *")).status, 200U);
}

TEST_P(Routing, FiltersWrapTheHandlerInTheirOrder) {
    serve({guarded(at("/", named("app")), journal)});
    EXPECT_EQ(connect().ask(get_root).body, "app GET |/");
    EXPECT_EQ(journal.text(), "a in, b in, b out, a out");
}

TEST_P(Routing, AFilterThatRefusesHidesTheRest) {
    serve({guarded(at("/", named("app")), journal)});
    EXPECT_EQ(connect().ask(head_of("GET /", "a: 1\r\n")).body, "403 Forbidden: stopped by a\n");
    EXPECT_EQ(journal.text(), "a in, a out");
}

TEST_P(Routing, ATimeoutUnwindsTheFiltersToo) {
    route.timeout = moment;
    const Handle stuck = [](Exchange& exchange) {
        exchange.await_backend("stuck");
        return hang();
    };
    serve({guarded(route_to(stuck, route), journal)});
    EXPECT_EQ(connect().ask(get_root).status, 504U);
    EXPECT_EQ(journal.text(), "a in, b in, b out, a out");
}

TEST_P(Routing, AnInternalRedirectIsAGetThatPassesTheGuards) {
    serve(
        {at("/", redirect_to("/private/page?q")), guarded(at("/private", named("app")), journal)});
    Client client = connect();
    EXPECT_EQ(client.ask(upload_head(3) + "abc").body, "app GET /private|/page");
    EXPECT_EQ(client.ask(head_of("GET /", "b: 1\r\n")).status, 403U);
}

TEST_P(Routing, InternalRedirectsGoFiveDeep) {
    serve([](Exchange& exchange) -> Task<> {
        const std::string_view target = exchange.request().target;
        if (target != "/") co_return exchange.redirect(target.substr(0, target.size() - 1));
        co_await say(exchange, "arrived");
    });
    EXPECT_EQ(connect().ask(head_of("GET /12345")).body, "arrived");
    EXPECT_EQ(connect().ask(head_of("GET /123456")).status, 502U);
}

}  // namespace
}  // namespace foregate::test
