#include "foregate/gateway/worker.hpp"

#include "foregate/gateway/http1/connection.hpp"
#include "foregate/gateway/io/watchdog.hpp"

namespace foregate {
namespace {

// For the refusals of parked requests to reach their clients.
constexpr Duration refusal_time = 500ms;

Task<> serve(Service& service, Arrival arrival) {
    const Loop::Hold hold;
    Http1Connection connection(service, std::move(arrival.socket), std::move(arrival.client),
                               std::move(arrival.server));
    co_await connection.run();
}

Task<> drain_loop(Service& service) {
    service.draining = true;
    for (Connection& connection : service.connections) connection.on_drain();
    Loop::current().finish();
    Condition nothing;
    co_await nothing.wait(deadline_after(service.settings.graceful_timeout));
    log::warning("graceful_timeout has passed; the requests that remain are cut");
    for (Connection& connection : service.connections) connection.on_drain_timeout();
    for (const Time limit = deadline_after(refusal_time);
         !service.connections.empty() && Loop::current().now() < limit;) {
        co_await sleep_for(5ms);
    }
    Loop::current().stop();
}

}  // namespace

Worker::Worker(const ServerSettings& settings, const TrustedProxies& proxies, Handler& handler,
               std::vector<UniqueFd> listeners)
    : settings_(settings), running_loops_(settings.io_threads) {
    const auto spool = std::make_shared<Spool>(settings.spool_dir, settings.max_spool);
    spool->check_writable();
    for (unsigned i = 0; i < settings.io_threads; ++i) {
        reactors_.emplace_back(Service{.settings = settings,
                                       .proxies = proxies,
                                       .handler = handler,
                                       .spool = spool,
                                       .connections = {}});
    }
    next_reactor_ = reactors_.begin();
    const auto sockets = std::make_shared<std::vector<UniqueFd>>(std::move(listeners));
    reactors_.front().loop.remote().post(
        [this, sockets] { Loop::current().adopt(accept_until_drain(std::move(*sockets))); });

    const BlockedSignals blocked;  // They go to the host's threads, where Python expects them.
    std::vector<const Loop*> loops;
    for (Reactor& reactor : reactors_) {
        loops.push_back(&reactor.loop);
        reactor.thread = std::thread([this, &reactor] {
            ::pthread_setname_np(::pthread_self(), "foregate-io");
            reactor.loop.run();
            if (--running_loops_ == 0) ended_.request_stop();
        });
    }
    watchdog_ = start_watchdog(std::move(loops));
}

Worker::~Worker() {
    stop();
    join();
}

Task<> Worker::accept_until_drain(std::vector<UniqueFd> listeners) {
    std::list<Acceptor> acceptors;
    for (UniqueFd& listener : listeners) {
        acceptors.emplace_back(std::move(listener), settings_, connections_,
                               [this](Arrival arrival) { deal(std::move(arrival)); });
    }
    while (!drain_asked_) co_await drain_changed_.wait();
    for (Acceptor& acceptor : acceptors) acceptor.sweep();
    // Posted from here, it follows every connection that was dealt.
    for (Reactor& reactor : reactors_) {
        reactor.loop.remote().post([&reactor] { reactor.loop.adopt(drain_loop(reactor.service)); });
    }
}

void Worker::deal(Arrival arrival) {
    Reactor& reactor = *next_reactor_;
    if (++next_reactor_ == reactors_.end()) next_reactor_ = reactors_.begin();
    if (&reactor.loop == &Loop::current()) {
        reactor.loop.adopt(serve(reactor.service, std::move(arrival)));
        return;
    }
    reactor.loop.remote().post([&reactor, dealt = std::make_shared<Arrival>(std::move(arrival))] {
        reactor.loop.adopt(serve(reactor.service, std::move(*dealt)));
    });
}

void Worker::obey(const Signals& signals) {
    reactors_.front().loop.remote().post(
        [this, &signals] { Loop::current().adopt(listen_to(signals)); });
}

Task<> Worker::listen_to(const Signals& signals) {
    Descriptor pipe(duplicate(signals.fd()));
    for (;;) {
        co_await pipe.readable();
        while (const auto signal = signals.next()) signal == SIGTERM ? drain() : stop();
    }
}

void Worker::drain() {
    reactors_.front().loop.remote().post([this] {
        drain_asked_ = true;
        drain_changed_.notify();
    });
}

void Worker::stop() {
    for (Reactor& reactor : reactors_) reactor.loop.stop();
}

void Worker::join() {
    for (Reactor& reactor : reactors_) {
        if (reactor.thread.joinable()) reactor.thread.join();
    }
}

}  // namespace foregate
