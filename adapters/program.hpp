// What CGI scripts and pool programs have in common: how they are found, what they inherit, and
// why they fail to start.
#pragma once

#include <optional>
#include <string>

#include "foregate/gateway/settings.hpp"

namespace foregate {

/// The few variables of ours that a program inherits, and `env` over them.
TextMap program_environment(const TextMap& env);

/// The absolute path of a program: from `base` if its name has a slash, else from PATH or `base`.
/// Throws std::invalid_argument.
std::string find_program(const std::string& name, const std::filesystem::path& base,
                         const TextMap& environment);

/// Whether a file begins like a script, with `#!`, even after a byte-order mark.
bool looks_like_script(const std::string& file);

/// The program that a script's `#!` line runs, and its arguments. `env` is seen through, with
/// `path` as PATH. Empty if there is no such line, or if `env` does more than find a program.
Texts interpreter_words(const std::string& file, std::string_view path);

/// What keeps `file` from being executed, and the mend, if its mode or its first line shows it.
std::optional<std::string> diagnose_program(const std::string& file, const TextMap& environment);

}  // namespace foregate
