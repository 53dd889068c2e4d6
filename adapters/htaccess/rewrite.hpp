// mod_rewrite, as it works in a folder. rewrite_reading.cpp reads the rules, and rewrite.cpp runs
// them.
#pragma once

#include <compare>

#include "foregate/adapters/htaccess/template.hpp"

namespace foregate::htaccess {

struct RewriteCondition {
    enum class Kind : std::uint8_t { pattern, file, text, number };

    Template subject;
    Kind kind = Kind::pattern;
    std::optional<Regex> pattern;
    World::Test file_test = World::Test::file;
    std::string operand;
    std::string_view orders;  // Which of `<`, `=` and `>` satisfy a comparison.
    bool negated = false;
    bool any_case = false;
    bool or_next = false;
};

struct RewriteRule {
    enum class Next : std::uint8_t { go_on, restart, stop, end };

    std::string place;
    std::string complaint;  // If it is set, the rule denies whatever its pattern matches.
    std::optional<Regex> pattern;
    bool negated = false;
    std::vector<RewriteCondition> conditions;

    std::optional<Template> path;  // None for `-`.
    std::optional<Template> query;
    std::optional<Template> fragment;  // Only with NE, which is how a rule names an anchor.
    std::vector<Template> variables;   // Each `name:value`, `name` or `!name`.
    Words variable_names;
    std::optional<Template> media_type;
    std::optional<GroupEscaping> escaping;
    unsigned redirect = 0;  // A status, as is the next.
    unsigned refusal = 0;
    unsigned skip = 0;
    Next next = Next::go_on;
    bool chained = false;
    bool keeps_escapes = false;
    bool appends_query = false;
    bool drops_query = false;
    bool drops_path_info = false;
};

struct RewriteRules {
    struct Options {
        enum class Parent : std::uint8_t { ignored, after, before };

        Parent inherit = Parent::ignored;
        Parent inherit_down = Parent::ignored;
        bool ignores_inherit_down = false;
        bool allows_no_slash = false;
        bool merges_base = false;
    };

    bool is_present = false;  // Any of these directives hides the rules of the folders above.
    std::optional<bool> engine;
    std::optional<Options> options;
    std::string base;  // With its trailing slash.
    std::vector<RewriteRule> rules;

    // While reading: what waits for the next rule.
    std::vector<RewriteCondition> conditions;
    std::string unknown;  // What cannot be evaluated in those conditions.
};

bool read_rewrite(const Directive& directive, const Reading& reading);

/// Refuses, redirects or rewrites the request, or leaves it alone. Throws Undecided.
void rewrite(Round& round);

}  // namespace foregate::htaccess
