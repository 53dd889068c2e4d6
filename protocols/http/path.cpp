#include "foregate/protocols/http/path.hpp"

#include "foregate/protocols/http/error.hpp"

namespace foregate {
namespace {

bool is_clean(std::string_view path) {
    char previous = 0;
    for (const char c : path) {
        if (c == '%' || (previous == '/' && (c == '/' || c == '.'))) return false;
        previous = c;
    }
    return true;
}

std::string decode(std::string_view encoded) {
    std::string decoded;
    decoded.reserve(encoded.size());
    for (std::size_t i = 0; i < encoded.size(); ++i) {
        if (encoded[i] != '%') {
            decoded += encoded[i];
            continue;
        }
        const int high = i + 2 < encoded.size() ? ascii::hex_value(encoded[i + 1]) : -1;
        const int low = high < 0 ? -1 : ascii::hex_value(encoded[i + 2]);
        if (low < 0) throw HttpError(400, "the path has a % without two hexadecimal digits");
        if (high == 0 && low == 0) throw HttpError(400, "the path has a NUL byte");
        decoded += static_cast<char>((high * 16) + low);
        i += 2;
    }
    return decoded;
}

// RFC 3986 §5.2.4, except that `..` skips empty segments, so that the result names the same
// place whether or not its slashes are merged afterwards.
std::string resolve_dots(std::string_view path) {
    std::string resolved;
    while (!path.empty()) {
        const std::string_view segment = path.substr(0, path.find('/', 1));
        path.remove_prefix(segment.size());
        if (segment == "/..") {
            while (resolved.ends_with('/')) resolved.pop_back();
            if (!resolved.empty()) resolved.erase(resolved.rfind('/'));
        } else if (segment != "/.") {
            resolved += segment;
            continue;
        }
        if (path.empty()) resolved += '/';
    }
    return resolved;
}

}  // namespace

Path::Path(std::string_view encoded) {
    if (is_clean(encoded)) {
        merged_ = encoded;
        return;
    }
    unmerged_ = resolve_dots(decode(encoded));
    std::ranges::unique_copy(unmerged_, std::back_inserter(merged_),
                             [](char a, char b) { return a == '/' && b == '/'; });
}

bool Path::is_under(std::string_view prefix) const {
    return merged_.starts_with(prefix) &&
           (merged_.size() == prefix.size() || merged_[prefix.size()] == '/');
}

std::string_view Path::after(std::size_t size) const {
    if (unmerged_.empty()) return text().substr(size);
    std::size_t at = 0;
    for (auto segments = std::ranges::count(text().substr(0, size), '/'); segments > 0;
         --segments) {
        at = unmerged_.find('/', unmerged_.find_first_not_of('/', at));
    }
    return std::string_view(unmerged_).substr(std::min(at, unmerged_.size()));
}

std::string encode_path(std::string_view path) {
    static constexpr ascii::Alphabet plain{"/-._~!$&'()*+,;=:@"};  // RFC 3986 §3.3
    static constexpr std::string_view digits = "0123456789ABCDEF";
    std::string encoded;
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        encoded +=
            plain.has(c) ? std::string{c} : std::string{'%', digits[byte / 16], digits[byte % 16]};
    }
    return encoded;
}

}  // namespace foregate
