// A backend may leave its response's body to us: X-Sendfile names a file, and X-Accel-Redirect a
// URI on an internal route.
#pragma once

#include "foregate/gateway/io/task.hpp"
#include "foregate/protocols/http/response_head.hpp"

namespace foregate {

class Exchange;
struct RouteTable;

/// Whether such a head is not ours to act on, and goes to a proxy in front as it is.
bool is_for_proxy(const ResponseHead& head, const Exchange& exchange, const RouteTable& routes);

/// Answers for the handler that gave `head`, or has the router do so. Throws HttpError.
Task<> serve_delegated(ResponseHead head, Exchange& exchange, const RouteTable& routes);

}  // namespace foregate
