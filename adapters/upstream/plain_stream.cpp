#include "foregate/adapters/upstream/plain_stream.hpp"

#include "foregate/adapters/upstream/runner.hpp"
#include "foregate/adapters/upstream/sender.hpp"
#include "foregate/gateway/io/at_exit.hpp"
#include "foregate/protocols/scgi/request.hpp"
#include "foregate/protocols/uwsgi/request.hpp"

namespace foregate {
namespace {

void unframed(std::string& out, std::string_view bytes) { out += bytes; }

Task<> relay_until_closed(Descriptor& connection, cgi::Relay& relay) {
    for (std::string bytes;;) {
        co_await connection.readable();
        if (connection.read(bytes).ended()) co_return;
        co_await relay.feed(bytes);
        // Closing is the only way to tell a worker that its client has gone.
        if (relay.is_futile()) throw HttpError(502);
    }
}

template <class Encoder>
class PlainStreamRunner final : public UpstreamRunner {
public:
    PlainStreamRunner(const char* protocol, const char* key, const BackendSpec& spec)
        : UpstreamRunner(protocol, spec.settings.env) {
        for (const std::string& text : spec.target) {
            balancer.add(text, read_setting(key, [&] { return Address(text); }),
                         spec.settings.connections);
        }
    }

private:
    Task<Outcome> attempt(Exchange& exchange, const cgi::ScriptLocation& script, const Body* body,
                          Balancer::Lease given) override {
        Balancer::Lease lease = std::move(given);
        const std::string& name = lease.upstream->name();
        Encoder encoder;
        list_variables(
            exchange.request(), script,
            [&](std::string_view key, std::string_view value) { encoder.add(key, value); });
        std::string opening = std::move(encoder).finish();
        Descriptor connection = co_await lease.upstream->connect();
        if (!connection) co_return Outcome::unreachable;

        cgi::Relay relay(exchange);
        const Sender sender(exchange, connection, name, std::move(opening), body, unframed, {});
        const AtExit if_given_up([&] {
            if (sender.sent_all() && !relay.has_output())
                hold(std::move(connection), std::move(lease));
        });
        try {
            co_await relay_until_closed(connection, relay);
            if (!relay.has_output()) {
                co_return sender.sent_nothing() ? Outcome::not_sent : Outcome::may_have_run;
            }
            relay.finish();
        } catch (const BadResponse& error) {
            throw HttpError(502, name, ": ", error.what());
        }
        co_return Outcome::served;
    }
};

}  // namespace

std::shared_ptr<Handler> make_scgi_handler(const BackendSpec& spec) {
    return std::make_shared<PlainStreamRunner<scgi::RequestEncoder>>("SCGI", "scgi", spec);
}

std::shared_ptr<Handler> make_uwsgi_handler(const BackendSpec& spec) {
    return std::make_shared<PlainStreamRunner<uwsgi::RequestEncoder>>("uwsgi", "uwsgi", spec);
}

}  // namespace foregate
