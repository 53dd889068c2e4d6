#pragma once

#include <optional>

#include "foregate/gateway/process/spawn.hpp"

namespace foregate::cgi::warm {

/// How the variables that differ between requests begin. A warm interpreter never has these, and
/// has all the others, since any of them could bear on how it starts.
inline constexpr std::string_view request_prefixes =
    "HTTP REQUEST_ REMOTE_ REDIRECT_ SCRIPT_ CONTENT_ PATH_INFO PATH_TRANSLATED QUERY_STRING "
    "AUTH_TYPE DOCUMENT_ROOT SERVER_ADDR SERVER_NAME SERVER_PORT SERVER_PROTOCOL";

/// How to start the warm interpreter of a script.
struct Recipe {
    std::string script;
    /// It reads `program` from descriptor 4.
    Command command;
    std::string_view program;
    /// Requests whose keys are equal can share an interpreter.
    std::string key;
};

/// Nothing, unless `cold` runs a Python or Perl script in a way that a fork can match.
std::optional<Recipe> recipe_for(const Command& cold);

/// The variables of `cold` that its recipe leaves out. Each ends in NUL, and one more NUL follows.
std::string request_variables(const Command& cold);

}  // namespace foregate::cgi::warm
