#pragma once

#include <list>
#include <stop_token>
#include <thread>

#include "foregate/gateway/acceptor.hpp"
#include "foregate/gateway/connection.hpp"
#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/process/signals.hpp"

namespace foregate {

/// The event loops of one process, each on its own thread. The first also accepts connections and
/// deals them out. Any thread may call it.
class Worker {
public:
    /// Begins to serve. Throws if the spool cannot be used.
    Worker(const ServerSettings& settings, const TrustedProxies& proxies, Handler& handler,
           std::vector<UniqueFd> listeners);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    /// Drains on TERM, and stops on any other of `signals`, which must outlive the loops.
    void obey(const Signals& signals);
    /// Stops accepting, and ends when the requests have, or at graceful_timeout.
    void drain();
    /// Ends at once.
    void stop();
    void join();
    /// Its stop is requested when every loop has ended.
    [[nodiscard]] std::stop_token ended() const { return ended_.get_token(); }

private:
    struct Reactor {
        explicit Reactor(Service shared) : service(std::move(shared)) {}

        Service service;
        Loop loop;
        std::thread thread;
    };

    Task<> accept_until_drain(std::vector<UniqueFd> listeners);
    Task<> listen_to(const Signals& signals);
    void deal(Arrival arrival);

    const ServerSettings& settings_;
    std::atomic<unsigned> connections_ = 0;
    std::atomic<unsigned> running_loops_ = 0;
    std::stop_source ended_;
    std::list<Reactor> reactors_;
    std::jthread watchdog_;

    // These belong to the first loop.
    std::list<Reactor>::iterator next_reactor_;
    bool drain_asked_ = false;
    Condition drain_changed_;
};

}  // namespace foregate
