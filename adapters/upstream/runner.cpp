#include "foregate/adapters/upstream/runner.hpp"

#include "foregate/adapters/cgi/relay.hpp"
#include "foregate/gateway/explanation.hpp"
#include "foregate/gateway/io/loop.hpp"

namespace foregate {
namespace {

// After this a silent worker's machine may be gone.
constexpr Duration longest_silence = 10min;

// A worker that has been given up on is still busy. If its slot were freed, the next request
// would wait behind it, time out, and run all the same.
Task<> hold_until_heard(Descriptor connection, Balancer::Lease /*lease*/) {
    co_await connection.readable(deadline_after(longest_silence));
}

cgi::ScriptLocation at_mount(const Request& request) {
    return {.name_size = request.mount_size, .file = {}, .document_root = {}};
}

}  // namespace

Task<> UpstreamRunner::handle(Exchange& exchange) {
    return run(exchange, at_mount(exchange.request()));
}

Task<> UpstreamRunner::run(Exchange& exchange, cgi::ScriptLocation script) {
    std::shared_ptr<const Body> body;
    if (cgi::must_spool(exchange)) body = co_await exchange.spool_body();
    std::vector<std::size_t> unreachable;
    for (unsigned hang_ups = 0;;) {
        exchange.await_turn();
        Balancer::Lease lease = co_await balancer.lease(unreachable);
        if (!lease.upstream) throw HttpError(502, "no ", protocol_, " address is alive");
        const std::size_t index = lease.index;
        const std::string& name = lease.upstream->name();
        exchange.await_backend(name);

        const Outcome outcome = co_await attempt(exchange, script, body.get(), std::move(lease));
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

void UpstreamRunner::hold(Descriptor connection, Balancer::Lease lease) {
    if (lease.slot)
        Loop::current().adopt(hold_until_heard(std::move(connection), std::move(lease)));
}

void UpstreamRunner::list_variables(const Request& request, const cgi::ScriptLocation& script,
                                    const cgi::VariableSink& set) const {
    cgi::for_each_script_variable(request, script, variables_, [&](auto name, auto value) {
        // PHP programs ask whether it is set, which under Apache it is only with a value.
        if (script.file.empty() || name != "PATH_INFO" || !value.empty()) set(name, value);
    });
}

void UpstreamRunner::explain(const Request& request, Explanation& out) const {
    list_variables(request, at_mount(request),
                   [&](auto name, auto value) { out.add_variable(name, value); });
}

}  // namespace foregate
