// HTTP dates (RFC 9110 §5.6.7). Not strftime, whose names follow a locale that an app may have set.
#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace foregate {

std::string format_date(std::time_t time);

/// Takes the present format and the two obsolete ones.
std::optional<std::time_t> parse_date(std::string_view text);

}  // namespace foregate
