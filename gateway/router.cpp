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
}

const Router::Entry* Router::match(std::string_view host_name, const Path& path) const {
    for (const Entry& entry : entries_) {
        const RouteSettings& route = entry.route.settings;
        if (path.is_under(route.path) &&
            (route.host.empty() || ascii::iequals(route.host, without_final_dot(host_name)))) {
            return &entry;
        }
    }
    return nullptr;
}

const Router::Entry* Router::admit(const Request& request) const {
    const Entry* entry = match(request.host_name(), request.path);
    return entry != nullptr && entry->route.settings.internal && !request.origin ? nullptr : entry;
}

const RouteSettings* Router::find(std::string_view host_name, const Path& path) const {
    const Entry* entry = match(host_name, path);
    return entry != nullptr ? &entry->route.settings : nullptr;
}

void Router::explain(const Request& request, Explanation& out) const {
    const Entry* entry = admit(request);
    if (entry == nullptr) {
        const bool is_internal = find(request.host_name(), request.path) != nullptr;
        out.add("route: ", is_internal ? "the one that matches is internal" : "none matches");
        out.answer(404);
        return;
    }
    out.add("route: ", entry->place, " -> ", entry->route.description);
    for (const auto& filter : entry->route.filters) {
        if (!out.is_answered) filter->explain(request, out);
    }
    if (!out.is_answered) entry->route.handler->explain(request, out);
}

Task<> Router::handle(Exchange& exchange) {
    exchange.set_router(*this);
    do {
        Request& request = exchange.request();
        const Entry* entry = admit(request);
        if (request.target == "*") {  // OPTIONS about the server itself (RFC 9110 §9.3.7).
            exchange.respond(ResponseHead(200));
        } else if (entry == nullptr) {
            exchange.respond_plainly(404);
        } else {
            request.mount_size = entry->route.settings.path.size();
            Loop::current().set_activity(entry->place.c_str());
            exchange.set_route(entry->route.settings);
            co_await entry->chain->handle(exchange);
        }
        if (const std::unique_ptr<ResponseHead> head = exchange.take_delegation()) {
            co_await serve_delegated(std::move(*head), exchange, *this);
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
