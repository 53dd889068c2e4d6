// Redirect, RedirectMatch and their kin.
#pragma once

#include "foregate/adapters/htaccess/template.hpp"

namespace foregate::htaccess {

struct Redirect {
    std::string place;
    std::string complaint;  // If it is set, what it matches is denied.
    unsigned status = 302;
    std::string prefix;  // With neither this nor a pattern, it matches every URL.
    std::string target;
    std::optional<Regex> pattern;
    Template path;  // A pattern's target, in its parts.
    std::optional<Template> query;
    std::optional<Template> fragment;
};

/// A status from 200 to 599, as a number or by its name.
std::optional<unsigned> redirect_status(std::string_view word);
constexpr bool is_redirect(unsigned status) { return status / 100 == 3; }

bool read_redirect(const Directive& directive, const Reading& reading);

/// Redirects or refuses the request if a rule matches its URL. That overrules an internal rewrite.
void redirect(Round& round);

}  // namespace foregate::htaccess
