#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "foregate/adapters/upstream/balancer.hpp"

namespace foregate::fastcgi {

/// The idle connections to one upstream. Each pins a worker, so they are kept only where one
/// queue sees all of the upstream's requests, and only once the worker has shown that it is free.
class KeptConnections {
public:
    /// While one lives, nothing is kept: a new connection is waiting for a worker to accept it.
    class Shortage {
    public:
        explicit Shortage(KeptConnections& kept);
        Shortage(const Shortage&) = delete;
        Shortage& operator=(const Shortage&) = delete;
        ~Shortage() { --kept_.shortages_; }

    private:
        KeptConnections& kept_;
    };

    /// Routes with the same address share one, or each would pin workers that the other needs.
    static std::shared_ptr<KeptConnections> of(const Address& address);

    /// Until this is called, before serving, nothing is kept.
    void turn_on() { is_on_ = true; }
    /// False too once the workers have shown that they never answer a probe.
    [[nodiscard]] bool wanted() const {
        return is_on_ && (answers_probes_ || unanswered_probes_ < 3);
    }
    /// Gives no descriptor if none is idle.
    Descriptor take();
    /// Takes a connection after END_REQUEST, and holds the lease while its worker is still busy.
    /// Then the connection is kept if it is wanted(), and otherwise closed.
    Task<> keep_when_free(Descriptor connection, Balancer::Lease lease, Duration timeout);

private:
    std::atomic<bool> is_on_ = false;
    std::atomic<bool> answers_probes_ = false;
    std::atomic<unsigned> unanswered_probes_ = 0;
    std::atomic<unsigned> shortages_ = 0;
    std::mutex mutex_;
    std::vector<UniqueFd> idle_;
};

}  // namespace foregate::fastcgi
