#pragma once

#include "foregate/gateway/settings.hpp"
#include "foregate/protocols/http/path.hpp"

namespace foregate {

/// The settings of every route, apart from their handlers, so that work on a pool can keep them
/// for longer than its server lasts. It never changes.
struct RouteTable {
    /// The route that matches, internal or not, or null.
    [[nodiscard]] const RouteSettings* find(std::string_view host_name, const Path& path) const {
        if (host_name.ends_with('.')) host_name.remove_suffix(1);
        for (const RouteSettings& route : routes) {
            const bool has_host = route.host.empty() || ascii::iequals(route.host, host_name);
            if (has_host && path.is_under(route.path)) return &route;
        }
        return nullptr;
    }

    std::vector<RouteSettings> routes;  // Best match first. Prefixes have no trailing slash.
};

}  // namespace foregate
