#pragma once

#include <memory>
#include <string>
#include <vector>

#include "foregate/gateway/handler.hpp"
#include "foregate/gateway/route_table.hpp"
#include "foregate/protocols/http/request.hpp"

namespace foregate {

struct Route {
    using Filters = std::vector<std::shared_ptr<Filter>>;

    Route(std::string path, std::shared_ptr<Handler> target, Filters before = {})
        : Route(RouteSettings{.path = std::move(path)}, std::move(target), std::move(before)) {}
    Route(RouteSettings values, std::shared_ptr<Handler> target, Filters before = {})
        : settings(std::move(values)), handler(std::move(target)), filters(std::move(before)) {}

    RouteSettings settings;
    std::shared_ptr<Handler> handler;
    Filters filters;                      // The first sees a request first.
    std::string description = "handler";  // For the start-up line.
};

/// Hands each request to the route with the longest matching prefix; of two as long, to the one
/// that names the host. It also follows redirects and dispatches, which so pass filters again.
class Router final : public Handler {
public:
    /// Throws SettingError.
    explicit Router(std::vector<Route> routes);

    Task<> handle(Exchange& exchange) override;
    void prepare(const Preparation& preparation) override;
    void start() override;
    void stop() override;
    void check() const override;
    void explain(const Request& request, Explanation& out) const override;
    [[nodiscard]] bool runs_programs() const override;

    [[nodiscard]] const std::shared_ptr<const RouteTable>& table() const { return table_; }
    [[nodiscard]] std::string describe() const;

private:
    struct Entry {
        Route route;
        std::shared_ptr<Handler> chain;  // The handler within its filters.
        std::string place;               // Its host and path, for the log.
    };

    /// The route that a request gets, or null: it may be kept from an internal one.
    [[nodiscard]] const RouteSettings* admit(const Request& request) const;
    [[nodiscard]] const Entry& entry_of(const RouteSettings& route) const {
        return entries_[static_cast<std::size_t>(&route - table_->routes.data())];
    }

    std::vector<Entry> entries_;  // In the table's order.
    std::shared_ptr<const RouteTable> table_;
};

}  // namespace foregate
