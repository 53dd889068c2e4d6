// What rules can ask about a request by name, such as %{REQUEST_URI}.
#pragma once

#include "foregate/adapters/htaccess/round.hpp"

namespace foregate::htaccess {

/// The number for append_fact() of a name in any letter case.
std::optional<std::size_t> find_fact(std::string_view name);
void append_fact(std::string& out, std::size_t fact, const Round& round);

}  // namespace foregate::htaccess
