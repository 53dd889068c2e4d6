#include "foregate/adapters/fastcgi/handler.hpp"

#include "foregate/adapters/fastcgi/conversation.hpp"
#include "foregate/adapters/fastcgi/kept_connections.hpp"
#include "foregate/adapters/fastcgi/pool.hpp"
#include "foregate/adapters/upstream/runner.hpp"
#include "foregate/gateway/io/at_exit.hpp"
#include "foregate/gateway/io/loop.hpp"

namespace foregate::fastcgi {
namespace {

// A new connection that is unanswered for this long may not have been accepted.
constexpr Duration accept_patience = 100ms;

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

class FastcgiHandler final : public UpstreamRunner {
public:
    FastcgiHandler(const BackendSpec& spec, std::unique_ptr<Pool> pool)
        : UpstreamRunner("FastCGI", spec.settings.env), pool_(std::move(pool)),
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

private:
    void add_upstream(std::string name, Address address) {
        kept_.push_back(KeptConnections::of(address));
        balancer.add(std::move(name), std::move(address), capacity_);
    }

    Task<Outcome> attempt(Exchange& exchange, const cgi::ScriptLocation& script, const Body* body,
                          Balancer::Lease given) override {
        Balancer::Lease lease = std::move(given);
        const std::string& name = lease.upstream->name();
        KeptConnections& kept = *kept_[lease.index];
        // Among several addresses, it also matters when a worker is free without being reused.
        bool keeps = capacity_ != 0 && (kept.wanted() || kept_.size() > 1);
        std::string opening = encode(exchange.request(), script, keeps);
        const auto size = size_if_read_whole(exchange, opening.size(), body, *lease.upstream);
        if (keeps && !size) {
            keeps = false;
            opening = encode(exchange.request(), script, keeps);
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

        Conversation conversation(exchange, connection, name, std::move(opening), body, probe);
        const AtExit if_given_up([&] {
            const bool is_at_work =
                conversation.sent_all() && !conversation.answered() && !(pool_ && pool_->is_down());
            if (is_at_work) hold(std::move(connection), std::move(lease));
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

    [[nodiscard]] std::string encode(const Request& request, const cgi::ScriptLocation& script,
                                     bool keep_connection) const {
        RequestEncoder encoder(keep_connection);
        list_variables(request, script, [&](std::string_view name, std::string_view value) {
            encoder.add(name, value);
        });
        return std::move(encoder).finish();
    }

    std::unique_ptr<Pool> pool_;
    unsigned capacity_;
    std::vector<std::shared_ptr<KeptConnections>> kept_;  // For each upstream.
};

}  // namespace

std::shared_ptr<ScriptRunner> make_runner(const BackendSpec& spec, std::unique_ptr<Pool> pool) {
    return std::make_shared<FastcgiHandler>(spec, std::move(pool));
}

std::shared_ptr<Handler> make_handler(const BackendSpec& spec) {
    return make_runner(spec, nullptr);
}

std::shared_ptr<Handler> make_pool_handler(const BackendSpec& spec) {
    return make_runner(spec, std::make_unique<Pool>(spec));
}

}  // namespace foregate::fastcgi
