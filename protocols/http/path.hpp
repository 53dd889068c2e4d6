#pragma once

#include <string>
#include <string_view>

namespace foregate {

/// The one path that routes and guards see: decoded once, slashes merged, dot segments resolved.
class Path {
public:
    Path() = default;
    /// `encoded` starts with a slash. Throws HttpError for a broken escape or a NUL.
    explicit Path(std::string_view encoded);

    [[nodiscard]] std::string_view text() const { return merged_; }

    /// Whether `prefix`, which has no trailing slash, is this path or one of its ancestors.
    [[nodiscard]] bool is_under(std::string_view prefix) const;

    /// What follows the first `size` bytes of text(), which end a segment, with the repeated
    /// slashes that the client sent. PATH_INFO often carries URLs, whose `//` must survive.
    [[nodiscard]] std::string_view after(std::size_t size) const;

private:
    std::string merged_;
    std::string unmerged_;  // Empty when the client's path was already clean.
};

/// The reverse of a Path's decoding: a path as it is written in a URL.
std::string encode_path(std::string_view path);

}  // namespace foregate
