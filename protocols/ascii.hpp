// Locale-free text operations for wire formats.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foregate::ascii {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

/// Letters, digits and the given punctuation, as a lookup table.
class Alphabet {
public:
    consteval explicit Alphabet(std::string_view punctuation) {
        for (std::size_t i = 0; i < members_.size(); ++i) {
            const auto c = static_cast<char>(i);
            members_[i] = is_digit(c) || lower(c) != upper(c) ||
                          punctuation.find(c) != std::string_view::npos;
        }
    }
    [[nodiscard]] constexpr bool has(char c) const {
        return members_[static_cast<unsigned char>(c)];
    }
    [[nodiscard]] constexpr bool spells(std::string_view text) const {
        return std::ranges::all_of(text, [this](char c) { return has(c); });
    }

private:
    std::array<bool, 256> members_{};
};

inline constexpr Alphabet token{"!#$%&'*+-.^_`|~"};  // RFC 9110 §5.6.2

/// A byte that no field value may hold (RFC 9110 §5.5).
constexpr bool is_control(char c) {
    return (static_cast<unsigned char>(c) < 0x20 && c != '\t') || c == 0x7f;
}

/// The value of a hexadecimal digit, or -1.
constexpr int hex_value(char c) {
    if (is_digit(c)) return c - '0';
    return lower(c) >= 'a' && lower(c) <= 'f' ? lower(c) - 'a' + 10 : -1;
}

constexpr bool iequals(std::string_view a, std::string_view b) {
    return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(),
                                              [](char x, char y) { return lower(x) == lower(y); });
}

inline std::string lowered(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

/// A very cheap hash of a name, the same in any letter case. Common header names differ in it.
constexpr std::uint8_t fingerprint(std::string_view name) {
    if (name.empty()) return 0;
    const auto folded = [](char c) -> std::size_t { return static_cast<unsigned char>(c) | 0x20U; };
    return static_cast<std::uint8_t>((name.size() * 37) + (folded(name.front()) * 11) +
                                     (folded(name[name.size() * 3 / 4]) * 5) + folded(name.back()));
}

constexpr bool istarts_with(std::string_view text, std::string_view prefix) {
    return iequals(text.substr(0, prefix.size()), prefix);
}

constexpr std::string_view trim(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

/// Removes the text up to the first `separator`, and the separator, and returns that text.
constexpr std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view first = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), first.size() + 1));
    return first;
}

/// Digits only: no sign, no space and no overflow.
template <std::unsigned_integral Number = std::uint64_t>
std::optional<Number> parse_decimal(std::string_view text) {
    Number value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end()) return std::nullopt;
    return value;
}

/// A number's digits, without an allocation.
class Digits {
public:
    explicit Digits(std::integral auto value, int base = 10)
        : size_(static_cast<std::size_t>(
              std::to_chars(text_.begin(), text_.end(), value, base).ptr - text_.begin())) {}
    [[nodiscard]] std::string_view view() const { return {text_.data(), size_}; }

private:
    std::array<char, 20> text_{};
    std::size_t size_;
};

inline void append(std::string& out, std::string_view text) { out += text; }
inline void append(std::string& out, std::integral auto number) { out += Digits(number).view(); }

/// Joins text and numbers. It stands in for std::format, which g++ 12 lacks.
std::string concat(const auto&... parts) {
    std::string out;
    (append(out, parts), ...);
    return out;
}

}  // namespace foregate::ascii
