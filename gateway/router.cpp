#include "foregate/gateway/router.hpp"

#include <ranges>

#include "foregate/gateway/exchange.hpp"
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
    host = without_final_dot(host);
    std::ranges::transform(host, host.begin(), ascii::lower);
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

const Router::Entry* Router::match(const Request& request) const {
    for (const Entry& entry : entries_) {
        const RouteSettings& route = entry.route.settings;
        if (request.path.is_under(route.path) &&
            (route.host.empty() ||
             ascii::iequals(route.host, without_final_dot(request.host_name())))) {
            return &entry;
        }
    }
    return nullptr;
}

Task<> Router::handle(Exchange& exchange) {
    do {
        Request& request = exchange.request();
        const Entry* entry = match(request);
        if (request.target == "*") {  // OPTIONS about the server itself (RFC 9110 §9.3.7).
            exchange.respond(ResponseHead(200));
        } else if (entry == nullptr || (entry->route.settings.internal && !request.origin)) {
            exchange.respond_plainly(404);
        } else {
            request.mount_size = entry->route.settings.path.size();
            Loop::current().set_activity(entry->place.c_str());
            exchange.set_route(entry->route.settings);
            co_await entry->chain->handle(exchange);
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
