#pragma once

#include <optional>
#include <string>
#include <vector>

#include "foregate/protocols/ascii.hpp"
#include "foregate/protocols/http/response_head.hpp"

namespace foregate {

class Router;

/// What `--explain` prints of a request's way through the server.
struct Explanation {
    void add(const auto&... parts) { lines.push_back(ascii::concat(parts...)); }
    void add_variable(std::string_view name, std::string_view value) {
        add("  ", name, "=", value);
    }
    /// The way ends here, with that status.
    void answer(unsigned status, const auto&... detail) {
        add("answer: ", status, " ", reason_phrase(status), detail...);
        is_answered = true;
    }

    std::vector<std::string> lines;
    bool is_answered = false;
    std::optional<std::string> dispatch;  // Where it goes on, if that is another route.
};

/// Follows a GET for `url`, from this machine, through `router`. Throws SettingError.
std::string explain_url(const Router& router, std::string_view url);

}  // namespace foregate
