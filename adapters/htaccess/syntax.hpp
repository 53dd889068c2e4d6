// The grammar of Apache's files: lines, sections and words. It knows no directive's meaning.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "foregate/protocols/ascii.hpp"

namespace foregate::htaccess {

/// A mistake for which Apache would refuse the whole file.
class Broken : public std::runtime_error {
public:
    explicit Broken(unsigned line, const auto&... cause)
        : std::runtime_error(ascii::concat(line, ": ", cause...)) {}
};

using Words = std::vector<std::string>;

struct Directive {
    [[nodiscard]] bool is(std::string_view other) const { return ascii::iequals(name, other); }
    /// The arguments, without their quotes. Throws Broken unless there are `least` to `most`.
    [[nodiscard]] Words words(std::size_t least = 0, std::size_t most = SIZE_MAX) const;
    /// The arguments as mod_rewrite splits them, which keeps every backslash.
    [[nodiscard]] Words rewrite_words() const;
    /// Whether the one argument is On. Throws Broken unless it is that or Off.
    [[nodiscard]] bool is_on() const;
    [[noreturn]] void fail(const auto&... cause) const { throw Broken(line, name, ": ", cause...); }

    std::string name;
    std::string arguments;
    unsigned line = 0;
    bool is_section = false;
    std::vector<Directive> children;
};

/// Throws Broken. Sections nest only so deep that it is safe to recurse over them.
std::vector<Directive> read_directives(std::string_view text);

/// Splits at blanks, and takes quotes off.
Words split_words(std::string_view text);

/// Whether `word` is in `list`, whose words have a space between them, in any letter case.
bool is_among(std::string_view word, std::string_view list);

/// Removes `prefix`, in any letter case, and says whether it was there.
bool take_prefix(std::string_view& text, std::string_view prefix);

}  // namespace foregate::htaccess
