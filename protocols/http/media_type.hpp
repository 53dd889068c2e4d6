#pragma once

#include <string_view>

namespace foregate {

inline constexpr std::string_view unknown_media_type = "application/octet-stream";

/// The media type for a file's last suffix, in any letter case.
std::string_view media_type_of(std::string_view name);

}  // namespace foregate
