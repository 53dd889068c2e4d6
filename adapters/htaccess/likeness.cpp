#include "foregate/adapters/htaccess/likeness.hpp"

#include "foregate/adapters/htaccess/regex.hpp"

namespace foregate::htaccess {
namespace {

constexpr std::string_view version = "2.4.65";

// Some are here though we lack them, so that their access rules deny rather than vanish.
constexpr std::string_view modules =
    "access_compat actions alias auth_basic auth_digest authn_core authn_file authz_core "
    "authz_groupfile authz_host authz_user autoindex cgi cgid core deflate dir env expires filter "
    "headers log_config mime negotiation php php8 reqtimeout rewrite setenvif so ssl unixd version";

std::array<unsigned, 3> parse_version(std::string_view text, const Directive& section) {
    std::array<unsigned, 3> parts{};
    for (unsigned& part : parts) {
        const auto number = ascii::parse_decimal<unsigned>(ascii::take_until(text, '.'));
        if (!number) section.fail("it needs a version such as 2.4");
        part = *number;
        if (text.empty()) break;
    }
    return parts;
}

}  // namespace

bool module_test_holds(const Directive& section) {
    const std::string word = ascii::lowered(section.words(1).front());
    std::string_view name = word;
    const bool negated = take_prefix(name, "!");
    if (name.ends_with("_module")) {
        name.remove_suffix(7);
    } else if (name.ends_with(".c") && (take_prefix(name, "mod_") || name == "core.c")) {
        name.remove_suffix(2);
    } else {
        return negated;
    }
    return is_among(name, modules) != negated;
}

bool version_test_holds(const Directive& section, const Reading& reading) {
    const Words words = section.words(1, 2);
    std::string_view sign = words.size() == 2 ? std::string_view(words[0]) : "=";
    std::string_view operand = words.back();
    const bool negated = take_prefix(sign, "!");
    if (!is_among(sign, "= == < <= > >= ~")) section.fail("unknown comparison ", words[0]);
    if (operand.size() > 1 && operand.starts_with('/') && operand.ends_with('/')) {
        operand = operand.substr(1, operand.size() - 2);
        sign = "~";
    }
    if (sign == "~") return Regex(operand, false, section, reading).matches(version) != negated;

    const auto ours = parse_version(version, section);
    const auto theirs = parse_version(operand, section);
    const char unequal = ours < theirs ? '<' : '>';
    return (sign.find(ours == theirs ? '=' : unequal) != std::string_view::npos) != negated;
}

}  // namespace foregate::htaccess
