// Percent-encoding for the targets that rules make.
#pragma once

#include "foregate/protocols/ascii.hpp"

namespace foregate::htaccess {

/// What Apache leaves as it is when it encodes a URL.
inline constexpr ascii::Alphabet plain_letters{"$-_.+!*'(),:;@&=/~"};
/// What may stay in a path that is taken to be encoded already,
inline constexpr ascii::Alphabet path_letters{"$-_.+!*'(),:;@&=/~%[]^`{|}\"<>"};
/// in such a query,
inline constexpr ascii::Alphabet query_letters{"$-_.+!*'(),:;@&=/~%[]^`{|}\"<>?\\"};
/// and in such a URL.
inline constexpr ascii::Alphabet url_letters{"$-_.+!*'(),:;@&=/~%[]^`{|}\"<>?#"};

void append_escape(std::string& out, char byte);
std::string escaped(std::string_view text, const ascii::Alphabet& kept);
/// Text that is fit for a header's value.
std::string without_controls(std::string_view text);

/// The size of the `scheme://host` or `mailto:` that `url` starts with, or 0.
std::size_t origin_size(std::string_view url);
/// `url` with no more than one slash at its start: after two, a client would read a host.
std::string_view with_one_slash(std::string_view url);

}  // namespace foregate::htaccess
