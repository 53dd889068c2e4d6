#include "foregate/gateway/server.hpp"

#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "gateway/serving.hpp"

namespace foregate::test {
namespace {

class Lifetime : public Serving {
protected:
    /// Serves a handler that holds `/slow` at the gate, before or after the head, and echoes.
    void serve_slow() {
        serve([this](Exchange& exchange) -> Task<> {
            if (!exchange.request().path.is_under("/slow")) co_return co_await echo(exchange);
            const Journal::Farewell farewell(journal, "ended");
            if (exchange.request().query == "answered") exchange.respond_plainly(200);
            journal.note("waiting");
            co_await gate.pass();
            journal.note("resumed");
            co_await say(exchange, "done");
        });
    }

    /// Returns once every loop drains, which an idle connection on each shows by closing.
    std::jthread begin_drain() {
        std::vector<Client> idle;
        for (unsigned i = 0; i < settings.io_threads; ++i)
            idle.emplace_back(connect()).ask(get_root);
        std::jthread stopping([this] {
            server->stop();
            journal.note("stopped");
        });
        for (Client& client : idle) EXPECT_TRUE(client.is_closed());
        return stopping;
    }

    std::string complaint() {
        return message_of<SettingError>([this] { const Server checked(settings, {}); });
    }
};
INSTANTIATE_TEST_SUITE_P(Loops, Lifetime, one_and_three_loops());

TEST_P(Lifetime, ConnectionsAreDealtToEveryLoop) {
    serve([](Exchange& exchange) { return say(exchange, std::to_string(::gettid())); });
    std::set<std::string> threads;
    for (int i = 0; i < 6; ++i) threads.insert(connect().ask(get_root).body);
    EXPECT_EQ(threads.size(), settings.io_threads);
}

TEST_P(Lifetime, ClientsAtOnceEachGetTheirOwnAnswers) {
    serve(echo);
    std::vector<std::jthread> clients;
    for (char name = 'a'; name < 'g'; ++name) {
        clients.emplace_back([this, name] {
            Client client = connect();
            for (std::size_t size = 0; size < 200000; size += 5000) {
                const std::string body(size, name);
                EXPECT_TRUE(client.ask(upload_head(size) + body).body == body);
            }
        });
    }
}

TEST_P(Lifetime, AtMaxConnectionsANewcomerWaitsForAPlace) {
    settings.max_connections = 1;
    serve([this](Exchange& exchange) -> Task<> {
        co_await sleep_for(moment);
        journal.note(exchange.request().query);
        exchange.respond_plainly(200);
    });
    Client first = begin(head_of("GET /?first"));
    Client second = begin(head_of("GET /?second"));
    first.read_response();
    first.ask(head_of("GET /?again", "Connection: close\r\n"));
    second.read_response();
    EXPECT_EQ(journal.text(), "first, again, second");
}

TEST_P(Lifetime, ADrainFinishesWhatHasBegunAndSaysClose) {
    serve_slow();
    Client client = begin(head_of("GET /slow"));
    journal.await("waiting");
    const std::jthread stopping = begin_drain();
    gate.open();
    const Response response = client.read_response();
    EXPECT_EQ(response.body, "done");
    EXPECT_EQ(response.header("Connection"), "close");
    client.reset();
    journal.await("waiting, resumed, ended, stopped");
}

TEST_P(Lifetime, ADrainLetsARequestFinishArriving) {
    serve_slow();
    Client client = begin("POST / HTTP/1.1\r\n");
    const std::jthread stopping = begin_drain();
    EXPECT_EQ(client.ask("Host: a\r\nContent-Length: 3\r\n\r\nabc").body, "abc");
    client.reset();
}

TEST_P(Lifetime, ADrainWaitsForWorkAfterAResponse) {
    serve_slow();
    EXPECT_EQ(connect().ask(head_of("GET /slow?answered")).status, 200U);
    const std::jthread stopping = begin_drain();
    gate.open();
    journal.await("stopped");
    EXPECT_EQ(journal.text(), "waiting, resumed, ended, stopped");
}

TEST_P(Lifetime, GracefulTimeoutCutsWhatRemains) {
    settings.graceful_timeout = moment;
    serve_slow();
    Client client = begin(head_of("GET /slow"));
    journal.await("waiting");
    server->stop();
    EXPECT_EQ(journal.text(), "waiting, ended");
    EXPECT_TRUE(client.is_closed());
}

TEST_P(Lifetime, AnAddressInUseFailsTheStartAndIsFreeAfterAStop) {
    serve(echo);
    settings.bind = {address.text()};
    EXPECT_TRUE(contains(message_of<std::runtime_error>([&] { Server(settings, {}).start(); }),
                         "cannot listen on " + address.text()));
    server->stop();
    Server successor(settings, {});
    successor.start();
    EXPECT_EQ(connect().ask(get_root).status, 404U);
}

TEST_P(Lifetime, ABadSettingIsNamedByItsKey) {
    const ServerSettings good = settings;
    const auto expect_blame = [&](const std::string& key) {
        EXPECT_TRUE(complaint().starts_with(key + ": ")) << complaint();
        settings = good;
    };
    settings.bind = {"nonsense"};
    expect_blame("bind");
    settings.socket_mode = "999";
    expect_blame("socket_mode");
    settings.spool_dir = "/dev/null";
    expect_blame("spool_dir");
    settings.forwarded_allow_ips = {"nonsense"};
    expect_blame("forwarded_allow_ips");
    settings.log_level = "loud";
    expect_blame("log_level");
}

}  // namespace
}  // namespace foregate::test
