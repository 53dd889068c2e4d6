#include "foregate/adapters/htaccess/escape.hpp"

#include "foregate/adapters/htaccess/syntax.hpp"

namespace foregate::htaccess {

void append_escape(std::string& out, char byte) {
    constexpr std::string_view digits = "0123456789abcdef";
    const auto value = static_cast<unsigned char>(byte);
    out += {'%', digits[value / 16], digits[value % 16]};
}

std::string escaped(std::string_view text, const ascii::Alphabet& kept) {
    std::string out;
    out.reserve(text.size());
    for (const char c : text) kept.has(c) ? out.push_back(c) : append_escape(out, c);
    return out;
}

std::string without_controls(std::string_view text) {
    std::string out;
    for (const char c : text) ascii::is_control(c) ? append_escape(out, c) : out.push_back(c);
    return out;
}

std::size_t origin_size(std::string_view url) {
    if (url.starts_with('/')) return 0;
    const std::size_t colon = url.find(':');
    if (colon == std::string_view::npos) return 0;
    const std::string_view scheme = url.substr(0, colon);
    if (is_among(scheme, "mailto news")) return colon + 1;
    if (!is_among(scheme, "http https ftp ws wss") || url.substr(colon, 3) != "://") return 0;
    return std::min(url.find('/', colon + 3), url.size());
}

std::string_view with_one_slash(std::string_view url) {
    while (url.starts_with("//")) url.remove_prefix(1);
    return url;
}

}  // namespace foregate::htaccess
