#include "foregate/adapters/htaccess/reading.hpp"

#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {

bool names_method(const Words& names, std::string_view method) {
    const auto is_get = [](std::string_view name) { return name == "GET" || name == "HEAD"; };
    return std::ranges::any_of(names, [&](const std::string& name) {
        return name == method || (is_get(name) && is_get(method));
    });
}

void Methods::narrow(Words names, bool except) { limits_.push_back({std::move(names), except}); }

bool Methods::has(std::string_view method) const {
    return std::ranges::all_of(limits_, [&](const Limit& limit) {
        return names_method(limit.names, method) != limit.except;
    });
}

std::string Reading::place(const Directive& directive) const {
    return ascii::concat(file, ":", directive.line, ": ", directive.name);
}

void Reading::skip(const Directive& directive, std::string_view what) const {
    rules->remarks.push_back(ascii::concat(place(directive), ": ", what, " is skipped"));
}

std::string Reading::deny(const Directive& directive, std::string_view what) const {
    return rules->remarks.emplace_back(
        ascii::concat(place(directive), ": ", what,
                      " cannot be evaluated, so the requests that it could apply to are denied; "
                      "replace or remove it"));
}

}  // namespace foregate::htaccess
