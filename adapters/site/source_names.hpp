// What a name alone says of whether a file may be sent.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace foregate::site {

/// Whether a path has a dotfile in it, other than `.well-known`.
bool has_hidden_segment(std::string_view path);

/// Whether a file's name is that of a script or a password file, or of a copy of one.
/// `more_suffixes` are in lower case, with their dot.
bool is_source_name(std::string_view name, std::span<const std::string> more_suffixes);

/// Whether it ends as a backup's does, which may have lost its own suffix: `config.bak`.
bool is_backup_name(std::string_view name);

/// The name of which this one looks like a backup or a compressed copy.
std::optional<std::string_view> original_of(std::string_view name);

}  // namespace foregate::site
