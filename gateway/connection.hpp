#pragma once

#include <memory>

#include "foregate/gateway/handler.hpp"
#include "foregate/gateway/settings.hpp"
#include "foregate/gateway/spool/spool.hpp"
#include "foregate/protocols/http/forwarded.hpp"

namespace foregate {

/// A client's connection, in any HTTP version.
class Connection : public ListHook {
public:
    /// The service has begun to drain: finish what has begun, and close.
    virtual void on_drain() = 0;
    /// The time for that has passed: refuse the requests that are async, and close.
    virtual void on_drain_timeout() = 0;

protected:
    ~Connection() = default;
};

/// What the connections of one loop share.
struct Service {
    const ServerSettings& settings;
    const TrustedProxies& proxies;
    Handler& handler;
    std::shared_ptr<Spool> spool;
    List<Connection> connections;
    bool draining = false;
};

}  // namespace foregate
