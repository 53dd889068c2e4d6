// Who may ask: Require, the older Order, Allow and Deny, and Basic authentication.
#pragma once

#include "foregate/adapters/htaccess/regex.hpp"
#include "foregate/adapters/htaccess/requirement.hpp"

namespace foregate::htaccess {

struct AccessRules {
    /// The older syntax. A scope that has any of it replaces all that it would inherit.
    struct Hosts {
        std::vector<std::pair<Methods, bool>> allows_by_default;  // Order.
        std::vector<std::pair<Methods, bool>> satisfies_any;
        Requirement allowed;
        Requirement denied;
    };
    /// A rule that we cannot evaluate. Nothing that is merged later lifts it.
    struct Obstacle {
        std::string complaint;
        Methods methods;
        std::optional<Regex> pattern;  // If it is a rewrite's.
    };
    struct Setting {
        std::string value;
        std::string place;
    };
    enum class Merging : std::uint8_t { off, both, either };

    std::optional<Hosts> hosts;
    Requirement required;
    std::optional<Merging> merging;
    std::optional<Setting> type, realm, provider, user_file, group_file;
    std::optional<bool> forbids_on_failure;
    std::optional<std::uint64_t> max_body;
    bool needs_tls = false;
    std::vector<Obstacle> obstacles;
};

/// Reads all but Require and its groups.
bool read_access(const Directive& directive, const Reading& reading);

/// Refuses the request, or lets it pass and notes its user.
void check_access(Round& round);

}  // namespace foregate::htaccess
