#include "foregate/adapters/htaccess/headers.hpp"

#include "foregate/adapters/htaccess/escape.hpp"
#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

using Action = HeaderRule::Action;

std::optional<Action> action_named(std::string_view word) {
    constexpr auto names =
        std::to_array<std::string_view>({"set", "setifempty", "add", "append", "merge", "unset"});
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (ascii::iequals(word, names[i])) return static_cast<Action>(i);
    }
    return std::nullopt;
}

/// Nothing if it has a format other than `%{NAME}e`.
std::optional<Words> read_value(std::string_view text) {
    if (text.starts_with("expr=")) return std::nullopt;
    Words parts(1);
    while (!text.empty()) {
        if (take_prefix(text, "%%") || text == "%") {
            parts.back() += '%';
            if (text == "%") break;
        } else if (take_prefix(text, "%{")) {
            parts.emplace_back(ascii::take_until(text, '}'));
            parts.emplace_back();
            if (!take_prefix(text, "e")) return std::nullopt;
        } else if (text.starts_with('%')) {
            return std::nullopt;
        } else {
            parts.back() += without_controls(text.substr(0, 1));
            text.remove_prefix(1);
        }
    }
    return parts;
}

/// Nothing if it is a form that we skip.
std::optional<HeaderRule> read_rule(const Directive& directive) {
    const Words all = directive.words(2);
    std::span<const std::string> words = all;
    HeaderRule rule;
    rule.always = ascii::iequals(words[0], "always");
    if (is_among(words[0], "always onsuccess")) words = words.subspan(1);
    const auto action = action_named(words[0]);
    if (!action) return std::nullopt;
    rule.action = *action;
    const std::size_t needed = action == Action::unset ? 2 : 3;
    if (words.size() < needed) directive.fail("it lacks an argument");
    if (words.size() > needed + 1) directive.fail("it has too many arguments; quote its value");

    rule.name = words[1].substr(0, words[1].find(':'));
    auto value = read_value(action == Action::unset ? std::string_view() : words[2]);
    if (!value || rule.name.empty() || !ascii::token.spells(rule.name) ||
        ascii::iequals(rule.name, "Content-Length")) {
        return std::nullopt;
    }
    rule.value = std::move(*value);
    if (words.size() > needed && !ascii::iequals(words.back(), "early")) {
        std::string_view condition = words.back();
        if (!take_prefix(condition, "env=")) return std::nullopt;
        rule.condition = condition;
    }
    return rule;
}

struct Edit {
    std::shared_ptr<const HeaderRule> rule;
    std::string value;  // If the rule's has variables in it.
};

bool lists(std::string_view list, std::string_view item) {
    while (!list.empty()) {
        if (ascii::trim(ascii::take_until(list, ',')) == item) return true;
    }
    return false;
}

void append_value(const HeaderRule& rule, std::string_view value, ResponseHead& head) {
    Words values = head.values(rule.name);
    if (values.empty()) {
        values.emplace_back(value);
    } else if (rule.action == Action::append || !lists(values.front(), value)) {
        values.front().append(", ").append(value);
    }
    head.remove(rule.name);
    for (const std::string& each : values) head.add(rule.name, each);
}

void apply(const Edit& edit, ResponseHead& head) {
    const HeaderRule& rule = *edit.rule;
    const std::string& value = rule.value.size() == 1 ? rule.value.front() : edit.value;
    if (rule.action == Action::append || rule.action == Action::merge) {
        append_value(rule, value, head);
        return;
    }
    if (rule.action != Action::add && !head.values(rule.name).empty()) {
        if (rule.action == Action::set_if_empty) return;
        head.remove(rule.name);
    }
    if (rule.action != Action::unset) head.add(rule.name, value);
}

std::function<void(ResponseHead&)> applying(std::vector<Edit> edits) {
    if (edits.empty()) return nullptr;
    return [edits = std::move(edits)](ResponseHead& head) {
        for (const Edit& edit : edits) apply(edit, head);
    };
}

bool is_met(std::string_view condition, const Round& round) {
    if (condition.empty()) return true;
    const bool negated = take_prefix(condition, "!");
    return round.variable(condition).has_value() != negated;
}

std::string expand(const Words& parts, const Round& round) {
    std::string value;
    if (parts.size() == 1) return value;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        value +=
            i % 2 == 0 ? parts[i] : without_controls(round.variable(parts[i]).value_or("(null)"));
    }
    return value;
}

}  // namespace

bool read_header(const Directive& directive, const Reading& reading) {
    if (!directive.is("Header")) return false;
    if (auto rule = read_rule(directive)) {
        reading.scope->headers.push_back(std::move(*rule));
    } else {
        reading.skip(directive, "this form");
    }
    return true;
}

void choose_headers(Round& round) {
    std::vector<Edit> edits;
    // Apache keeps two tables, so a plain rule never undoes one that says `always`.
    for (const bool always : {false, true}) {
        if (!always && round.is_answered()) continue;
        for (const auto& [scope, folder] : round.layers) {
            for (const HeaderRule& rule : scope->headers) {
                if (rule.always != always || !is_met(rule.condition, round)) continue;
                edits.push_back({{folder->rules, &rule}, expand(rule.value, round)});
            }
        }
    }
    std::vector<Edit> lasting;
    std::ranges::copy_if(edits, std::back_inserter(lasting),
                         [](const Edit& edit) { return edit.rule->always; });
    round.ruling.edit_head = applying(std::move(edits));
    round.ruling.edit_refusal = applying(std::move(lasting));
}

}  // namespace foregate::htaccess
