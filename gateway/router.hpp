#pragma once

#include <memory>
#include <string>
#include <vector>

#include "foregate/gateway/handler.hpp"
#include "foregate/gateway/settings.hpp"
#include "foregate/protocols/http/request.hpp"

namespace foregate {

struct Route {
    RouteSettings settings;
    std::shared_ptr<Handler> handler;
    std::vector<std::shared_ptr<Filter>> filters;  // The first sees a request first.
    std::string description;                       // For the start-up line.
};

/// Hands each request to the route with the longest matching prefix; of two as long, to the one
/// that names the host. It also follows internal redirects, which so pass every filter again.
class Router final : public Handler {
public:
    /// Throws SettingError.
    explicit Router(std::vector<Route> routes);

    Task<> handle(Exchange& exchange) override;
    void prepare(const Preparation& preparation) override;
    void start() override;
    void check() const override;
    [[nodiscard]] bool runs_programs() const override;

    [[nodiscard]] std::string describe() const;

private:
    struct Entry {
        Route route;
        std::shared_ptr<Handler> chain;  // The handler within its filters.
    };

    [[nodiscard]] const Entry* match(const Request& request) const;

    std::vector<Entry> entries_;  // Best match first. Prefixes have no trailing slash.
};

}  // namespace foregate
