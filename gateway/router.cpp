#include "foregate/gateway/router.hpp"

#include <ranges>

#include "foregate/gateway/delegation.hpp"
#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/explanation.hpp"
#include "foregate/gateway/guards/route_filters.hpp"
#include "foregate/gateway/io/loop.hpp"

namespace foregate {
namespace {

class Filtered final : public Handler {
public:
    Filtered(std::shared_ptr<Filter> filter, std::shared_ptr<Handler> next)
        : filter_(std::move(filter)), next_(std::move(next)) {}
    Task<> handle(Exchange& exchange) override { return filter_->filter(exchange, *next_); }

private:
    std::shared_ptr<Filter> filter_;
    std::shared_ptr<Handler> next_;
};

std::string_view without_final_dot(std::string_view host) {
    return host.substr(0, host.size() - (host.ends_with('.') ? 1 : 0));
}

void normalise(RouteSettings& settings) {
    if (!settings.path.starts_with('/')) {
        throw SettingError("path", "\"", settings.path, "\" must start with a slash");
    }
    try {
        settings.path = Path(settings.path).text();
    } catch (const HttpError& error) {
        throw SettingError("path", "\"", settings.path, "\": ", error.what());
    }
    if (settings.path.ends_with('/')) settings.path.pop_back();

    std::string& host = settings.host;
    const bool has_port = !host.ends_with(']') && host.find(':') != std::string::npos;
    if (!host.empty() && (!is_authority(host) || has_port)) {
        throw SettingError("host", "\"", host, "\" is not a bare host name such as example.org");
    }
    host = ascii::lowered(without_final_dot(host));
    for (std::string& root : settings.sendfile_roots) {
        root = std::filesystem::absolute(root);
        if (std::error_code error; !std::filesystem::is_directory(root, error)) {
            throw SettingError("sendfile_roots", root, " is not a folder");
        }
    }
}

std::string place_of(const RouteSettings& settings) {
    return settings.host + (settings.path.empty() ? "/" : settings.path);
}

}  // namespace

Router::Router(std::vector<Route> routes) {
    for (Route& route : routes) {
        normalise(route.settings);
        const std::string place = place_of(route.settings);
        if (std::ranges::any_of(entries_, [&](const Entry& other) {
                return other.route.settings.path == route.settings.path &&
                       other.route.settings.host == route.settings.host;
            })) {
            throw SettingError("path", "two routes serve ", place,
                               "; give one of them another path or host");
        }
        if (!route.handler) throw SettingError("path", "the route ", place, " has no handler");
        const Route::Filters own = route_filters(route.settings);
        route.filters.insert(route.filters.begin(), own.begin(), own.end());
        std::shared_ptr<Handler> chain = route.handler;
        for (const auto& filter : route.filters | std::views::reverse) {
            chain = std::make_shared<Filtered>(filter, chain);
        }
        entries_.push_back({.route = std::move(route), .chain = std::move(chain), .place = place});
    }
    std::ranges::stable_sort(entries_, std::greater{}, [](const Entry& entry) {
        return std::pair(entry.route.settings.path.size(), !entry.route.settings.host.empty());
    });
    RouteTable table;
    for (const Entry& entry : entries_) table.routes.push_back(entry.route.settings);
    table_ = std::make_shared<const RouteTable>(std::move(table));
}

const RouteSettings* Router::admit(const Request& request) const {
    const RouteSettings* route = table_->find(request.host_name(), request.path);
    return route != nullptr && route->internal && !request.origin ? nullptr : route;
}

void Router::explain(const Request& request, Explanation& out) const {
    const RouteSettings* route = admit(request);
    if (route == nullptr) {
        const bool is_internal = table_->find(request.host_name(), request.path) != nullptr;
        out.add("route: ", is_internal ? "the one that matches is internal" : "none matches");
        out.answer(404);
        return;
    }
    const Entry& entry = entry_of(*route);
    out.add("route: ", entry.place, " -> ", entry.route.description);
    for (const auto& filter : entry.route.filters) {
        if (!out.is_answered) filter->explain(request, out);
    }
    if (!out.is_answered) entry.route.handler->explain(request, out);
}

Task<> Router::handle(Exchange& exchange) {
    exchange.set_routes(*table_);
    do {
        Request& request = exchange.request();
        const RouteSettings* route = admit(request);
        if (request.target == "*") {  // OPTIONS about the server itself (RFC 9110 §9.3.7).
            exchange.respond(ResponseHead(200));
        } else if (route == nullptr) {
            exchange.respond_plainly(404);
        } else {
            const Entry& entry = entry_of(*route);
            request.mount_size = route->path.size();
            Loop::current().set_activity(entry.place.c_str());
            exchange.set_route(*route);
            co_await entry.chain->handle(exchange);
        }
        if (const std::unique_ptr<ResponseHead> head = exchange.take_delegation()) {
            co_await serve_delegated(std::move(*head), exchange, *table_);
        }
    } while (exchange.follow_redirect());
}

void Router::prepare(const Preparation& preparation) {
    for (const Entry& entry : entries_) entry.route.handler->prepare(preparation);
}

void Router::start() {
    for (const Entry& entry : entries_) entry.route.handler->start();
}

void Router::stop() {
    for (const Entry& entry : entries_) entry.route.handler->stop();
}

void Router::check() const {
    for (const Entry& entry : entries_) entry.route.handler->check();
}

bool Router::runs_programs() const {
    return std::ranges::any_of(
        entries_, [](const Entry& entry) { return entry.route.handler->runs_programs(); });
}

std::string Router::describe() const {
    std::string text;
    for (const Entry& entry : entries_) {
        text +=
            ascii::concat(text.empty() ? "" : ", ", entry.place, " -> ", entry.route.description);
    }
    return text;
}

}  // namespace foregate
