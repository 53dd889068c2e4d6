#pragma once

#include "foregate/adapters/backend.hpp"
#include "foregate/adapters/script_runner.hpp"
#include "foregate/adapters/upstream/balancer.hpp"
#include "foregate/gateway/spool/body.hpp"

namespace foregate {

/// Workers in other processes, whatever their protocol: it queues a request for one, and tries
/// another where that is safe.
class UpstreamRunner : public ScriptRunner {
public:
    Task<> handle(Exchange& exchange) final;
    Task<> run(Exchange& exchange, cgi::ScriptLocation script) final;
    void list_variables(const Request& request, const cgi::ScriptLocation& script,
                        const cgi::VariableSink& set) const final;
    void explain(const Request& request, Explanation& out) const final;

protected:
    enum class Outcome : std::uint8_t { served, unreachable, not_sent, may_have_run };

    UpstreamRunner(const char* protocol, TextMap variables)
        : protocol_(protocol), variables_(std::move(variables)) {}

    /// One try, on one worker. `body` is null if there is none, or if it streams.
    virtual Task<Outcome> attempt(Exchange& exchange, const cgi::ScriptLocation& script,
                                  const Body* body, Balancer::Lease lease) = 0;

    /// Keeps the slot of a worker that has been given up on, until it is heard from.
    static void hold(Descriptor connection, Balancer::Lease lease);

    Balancer balancer;

private:
    const char* protocol_;
    TextMap variables_;
};

}  // namespace foregate
