// SetEnv, SetEnvIf and their kin.
#pragma once

#include "foregate/adapters/htaccess/template.hpp"

namespace foregate::htaccess {

struct EnvironmentRules {
    struct Assignment {
        std::string name;
        std::optional<Template> value;  // With none, the variable is removed.
    };
    struct Test {
        std::optional<std::size_t> fact;
        std::string name;            // Otherwise a header's, or failing that a variable's,
        std::optional<Regex> names;  // or a pattern for headers' names.
        Regex pattern;
        std::vector<Assignment> assignments;
    };

    std::vector<Test> tests;
    std::vector<std::pair<std::string, std::optional<std::string>>> settings;
    Words doubted;  // What skipped directives could set. A final `*` stands for any ending.
};

/// Like each read_ function for a family of directives, says whether this is one of them.
bool read_environment(const Directive& directive, const Reading& reading);
/// Notes the variables that a directive which we do not know could set.
void doubt_variables(const Directive& directive, const Reading& reading);

/// SetEnvIf, which comes before access rules.
void test_environment(Round& round);
/// SetEnv, which comes after rewrites.
void set_environment(const Round& round);

}  // namespace foregate::htaccess
