// A kept connection pins a worker, and after END_REQUEST that worker may stay busy
// (fastcgi_finish_request) or exit (php-cgi after 500 requests). So a connection is reused only
// once its worker has answered a probe, which it does when it is reading again.
//
// On a Unix socket the probe goes with the request, and so costs no round trip. Over TCP it waits
// for END_REQUEST: a worker that closed with it unread would reset the end of its own response.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "foregate/adapters/upstream/balancer.hpp"
#include "foregate/protocols/fastcgi/record.hpp"

namespace foregate::fastcgi {

/// libfcgi reads this much at a time, and drops what is left of it when a request ends.
inline constexpr std::size_t worker_read_size = 8192;

/// The idle connections to one upstream. Any loop may use it.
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

    /// A connection whose request has ended.
    struct Used {
        Descriptor connection;
        Balancer::Lease lease;
        std::string received;  // After END_REQUEST.
        bool has_probe;        // One went with the request, and was not answered before its end.
    };

    /// Routes with the same address share one, or each would pin workers that the other needs.
    static std::shared_ptr<KeptConnections> of(const Address& address);

    /// Until this is called, before serving, nothing is kept.
    void turn_on() { is_on_ = true; }
    /// False too once the workers have shown that they never answer a probe.
    [[nodiscard]] bool wanted() const {
        return is_on_ && (answers_probes_ || unanswered_probes_ < 3);
    }
    /// What to send after a request of `size` bytes, at most worker_read_size - header_size.
    [[nodiscard]] std::string probe_after(std::size_t size) const;
    /// Gives no descriptor if none is idle.
    Descriptor take();
    /// Holds the lease while the worker is still busy. Then the connection is kept if it is
    /// wanted(), and otherwise closed.
    Task<> keep_when_free(Used given, Duration timeout);

private:
    enum class Answer : std::uint8_t { none, free, unusable };

    struct Idle {
        UniqueFd connection;
        Time since;
    };

    void keep(Descriptor& connection);
    Task<> close_when_stale();
    Task<Answer> await_answer(Used& used, Time deadline);
    Answer read_answer(RecordDecoder& decoder, const Used& used);

    std::atomic<bool> is_on_ = false;
    std::atomic<bool> answers_probes_ = false;
    std::atomic<bool> may_drop_input_ = true;
    std::atomic<unsigned> unanswered_probes_ = 0;
    std::atomic<unsigned> shortages_ = 0;
    std::mutex mutex_;
    std::vector<Idle> idle_;
    std::weak_ptr<void> closer_;  // Alive while close_when_stale() runs.
};

}  // namespace foregate::fastcgi
