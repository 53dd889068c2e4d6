#include "foregate/adapters/fastcgi/handler.hpp"

#include "foregate/adapters/fastcgi/conversation.hpp"
#include "foregate/adapters/fastcgi/kept_connections.hpp"
#include "foregate/adapters/fastcgi/pool.hpp"
#include "foregate/gateway/io/at_exit.hpp"
#include "foregate/gateway/io/loop.hpp"
#include "foregate/protocols/cgi/variables.hpp"

namespace foregate::fastcgi {
namespace {

// A new connection that is unanswered for this long may not have been accepted.
constexpr Duration accept_patience = 100ms;
// After this a silent worker's machine may be gone.
constexpr Duration longest_silence = 10min;

// On a kept connection, libfcgi takes the unread rest of a body for the records of another
// request, whose variables the client would choose. TCP may deliver even a short one in parts.
// So this gives a request's size only if a worker reads all of it, and a filler, at once.
std::optional<std::size_t> size_if_read_whole(const Exchange& exchange, std::size_t opening_size,
                                              const Body* body, const Upstream& upstream) {
    if (cgi::streams_body(exchange, body) || (body != nullptr && !upstream.is_unix())) return {};
    std::size_t size = opening_size + header_size;
    if (body != nullptr && body->size() > 0) size += header_size + body->size();
    if (size + header_size > worker_read_size) return {};
    return size;
}

// A worker that has been given up on is still busy. If its slot were freed, the next request
// would wait behind it, time out, and run all the same.
Task<> hold_until_heard(Descriptor connection, Balancer::Lease /*lease*/) {
    co_await connection.readable(deadline_after(longest_silence));
}

class FastcgiHandler final : public Handler {
public:
    FastcgiHandler(const BackendSpec& spec, std::unique_ptr<Pool> pool)
        : variables_(spec.settings.env), pool_(std::move(pool)),
          capacity_(pool_ ? pool_->size() : spec.settings.connections) {
        if (pool_) return;
        for (const std::string& text : spec.target) {
            add_upstream(text, read_setting("fastcgi", [&] { return Address(text); }));
        }
    }

    void prepare(const Preparation& preparation) override {
        if (pool_) add_upstream(pool_->name(), pool_->prepare(preparation));
        if (capacity_ == 0 || preparation.settings.workers != 1) return;
        for (const auto& kept : kept_) kept->turn_on();
    }

    void check() const override {
        if (pool_) pool_->check();
    }

    [[nodiscard]] bool runs_programs() const override { return pool_ != nullptr; }

    Task<> handle(Exchange& exchange) override {
        std::shared_ptr<const Body> body;
        if (cgi::must_spool(exchange)) body = co_await exchange.spool_body();
        std::vector<std::size_t> unreachable;
        for (unsigned hang_ups = 0;;) {
            exchange.await_turn();
            Balancer::Lease lease = co_await balancer_.lease(unreachable);
            if (!lease.upstream) throw HttpError(502, "no FastCGI address is alive");
            const std::size_t index = lease.index;
            const std::string& name = lease.upstream->name();
            exchange.await_backend(name);

            const Outcome outcome = co_await attempt(exchange, body.get(), std::move(lease));
            if (outcome == Outcome::served) co_return;
            if (outcome == Outcome::unreachable) {
                unreachable.push_back(index);
                continue;
            }
            // One more try at most if it may have run: the request may be what kills workers.
            const bool repeatable = exchange.request().is_idempotent() && hang_ups == 0;
            const bool retries = outcome == Outcome::not_sent
                                     ? hang_ups < 3
                                     : repeatable && !cgi::streams_body(exchange, body.get());
            if (!retries) {
                throw HttpError(502, name, ": it closed the connection without answering; ",
                                "look for a crash in its own log");
            }
            ++hang_ups;
        }
    }

private:
    enum class Outcome : std::uint8_t { served, unreachable, not_sent, may_have_run };

    void add_upstream(std::string name, Address address) {
        kept_.push_back(KeptConnections::of(address));
        balancer_.add(std::move(name), std::move(address), capacity_);
    }

    Task<Outcome> attempt(Exchange& exchange, const Body* body, Balancer::Lease given) {
        Balancer::Lease lease = std::move(given);
        const std::string& name = lease.upstream->name();
        KeptConnections& kept = *kept_[lease.index];
        // Among several addresses, it also matters when a worker is free without being reused.
        bool keeps = capacity_ != 0 && (kept.wanted() || kept_.size() > 1);
        std::string opening = encode(exchange.request(), keeps);
        const auto size = size_if_read_whole(exchange, opening.size(), body, *lease.upstream);
        if (keeps && !size) {
            keeps = false;
            opening = encode(exchange.request(), keeps);
        }
        std::string probe;
        if (size && kept.wanted() && lease.upstream->is_unix()) probe = kept.probe_after(*size);
        if (pool_) {
            if (pool_->is_down()) throw pool_is_down();
            pool_->count_given();
        }

        Descriptor connection = kept.take();
        const bool is_new = !connection;
        if (is_new) connection = co_await lease.upstream->connect();
        if (!connection) co_return Outcome::unreachable;

        Conversation conversation(exchange, connection, name, std::move(opening), body,
                                  std::move(probe));
        const AtExit if_given_up([&] {
            const bool is_at_work =
                conversation.sent_all() && !conversation.answered() && !(pool_ && pool_->is_down());
            if (!is_at_work || !lease.slot) return;
            Loop::current().adopt(hold_until_heard(std::move(connection), std::move(lease)));
        });
        Task<> watcher;
        if (is_new && (kept.wanted() || pool_)) {
            watcher = watch_acceptance(exchange, conversation, kept);
        }
        try {
            const bool served = co_await conversation.receive();
            if (pool_) pool_->count_taken();
            if (!served) {
                co_return conversation.sent_nothing() ? Outcome::not_sent : Outcome::may_have_run;
            }
        } catch (const BadResponse& error) {
            if (pool_) pool_->count_taken();
            lease.slot.reset();  // Nothing more is to be expected of it.
            throw HttpError(502, name, ": ", error.what());
        }
        if (keeps && conversation.sent_all()) {
            KeptConnections::Used used{.connection = std::move(connection),
                                       .lease = std::move(lease),
                                       .received = conversation.take_surplus(),
                                       .has_probe = conversation.has_probe()};
            Loop::current().adopt(kept.keep_when_free(std::move(used), exchange.route().timeout));
        }
        co_return Outcome::served;
    }

    // With fewer workers than we think, the ones that there are must be let go to accept it.
    Task<> watch_acceptance(Exchange& exchange, const Conversation& conversation,
                            KeptConnections& kept) const {
        std::optional<KeptConnections::Shortage> shortage;
        for (;;) {
            co_await sleep_for(accept_patience);
            if (conversation.answered()) co_return;
            if (pool_ && pool_->is_down()) break;
            if (!shortage) shortage.emplace(kept);
        }
        exchange.abort(pool_is_down());
    }

    [[nodiscard]] HttpError pool_is_down() const {
        return HttpError(502, pool_->name(), ": its processes keep failing; the log above has why");
    }

    [[nodiscard]] std::string encode(const Request& request, bool keep_connection) const {
        RequestEncoder encoder(keep_connection);
        cgi::for_each_script_variable(
            request, {.name_size = request.mount_size, .file = {}, .document_root = {}}, variables_,
            [&](std::string_view name, std::string_view value) { encoder.add(name, value); });
        return std::move(encoder).finish();
    }

    TextMap variables_;
    std::unique_ptr<Pool> pool_;
    unsigned capacity_;
    Balancer balancer_;
    std::vector<std::shared_ptr<KeptConnections>> kept_;  // For each upstream.
};

}  // namespace

std::shared_ptr<Handler> make_handler(const BackendSpec& spec) {
    return std::make_shared<FastcgiHandler>(spec, nullptr);
}

std::shared_ptr<Handler> make_pool_handler(const BackendSpec& spec) {
    return std::make_shared<FastcgiHandler>(spec, std::make_unique<Pool>(spec));
}

}  // namespace foregate::fastcgi
