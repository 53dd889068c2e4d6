#pragma once

#include "foregate/gateway/handler.hpp"
#include "foregate/protocols/cgi/variables.hpp"

namespace foregate {

/// A backend that can also run a script which a site has found for it.
class ScriptRunner : public Handler {
public:
    /// What `script` refers to must last until the task ends.
    virtual Task<> run(Exchange& exchange, cgi::ScriptLocation script) = 0;
    /// Calls `set` with each variable that run() would give the script.
    virtual void list_variables(const Request& request, const cgi::ScriptLocation& script,
                                const cgi::VariableSink& set) const = 0;
};

}  // namespace foregate
