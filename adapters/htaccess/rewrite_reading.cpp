#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

using Next = RewriteRule::Next;
constexpr auto dialect = Template::Dialect::rewrite;

struct Flag {
    [[nodiscard]] bool is(std::string_view names) const { return is_among(name, names); }

    std::string_view name;
    std::string_view value;
};

/// The flags in the third word. Apache ignores any words after it.
std::vector<Flag> split_flags(const Words& words, const Directive& directive) {
    std::vector<Flag> flags;
    if (words.size() < 3) return flags;
    std::string_view list = words[2];
    if (!take_prefix(list, "[") || !list.ends_with(']')) {
        directive.fail("its flags must be in square brackets, with no space between them");
    }
    for (list.remove_suffix(1); !list.empty();) {
        std::string_view value = ascii::trim(ascii::take_until(list, ','));
        const std::string_view name = ascii::take_until(value, '=');
        if (!name.empty()) flags.push_back({name, value});
    }
    return flags;
}

bool read_comparison(std::string_view test, RewriteCondition& condition) {
    constexpr auto operators = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"-eq", "="},
        {"-ne", "<>"},
        {"-lt", "<"},
        {"-le", "<="},
        {"-gt", ">"},
        {"-ge", ">="},
        {"<=", "<="},
        {">=", ">="},
        {"<", "<"},
        {">", ">"},
        {"=", "="},
    });
    for (const auto& [sign, orders] : operators) {
        const bool of_numbers = sign.starts_with('-');
        if (!test.starts_with(sign) || test.size() < (of_numbers ? 4U : 2U)) continue;
        test.remove_prefix(sign.size());
        condition.kind = of_numbers ? RewriteCondition::Kind::number : RewriteCondition::Kind::text;
        condition.orders = orders;
        condition.operand = test == "\"\"" ? "" : test;
        return true;
    }
    return false;
}

bool read_file_test(std::string_view test, RewriteCondition& condition) {
    if (test.size() != 2 || test[0] != '-') return false;
    switch (test[1]) {
    case 'f': condition.file_test = World::Test::file; break;
    case 'd': condition.file_test = World::Test::folder; break;
    case 's': condition.file_test = World::Test::has_size; break;
    case 'x': condition.file_test = World::Test::executable; break;
    case 'l':
    case 'L':
    case 'h': condition.file_test = World::Test::link; break;
    default: return false;
    }
    condition.kind = RewriteCondition::Kind::file;
    return true;
}

void read_condition(const Directive& directive, const Reading& reading) {
    RewriteRules& rules = reading.scope->rewrite;
    const Words words = directive.rewrite_words();
    std::string_view test = words[1];
    RewriteCondition condition;
    condition.subject = Template(words[0], dialect);
    condition.negated = take_prefix(test, "!");

    std::string unknown = condition.subject.unknown();
    if (ascii::iequals(words[0], "expr")) unknown = "an expression";
    if (test == "-F" || test == "-U") unknown = ascii::concat("the test ", test);
    if (!unknown.empty()) {
        rules.unknown = ascii::concat(unknown, " on line ", directive.line);
        return;
    }
    for (const Flag& flag : split_flags(words, directive)) {
        if (!flag.is("NC nocase OR ornext NV novary")) directive.fail("unknown flag ", flag.name);
        if (flag.is("NC nocase")) condition.any_case = true;
        if (flag.is("OR ornext")) condition.or_next = true;
    }
    if (!read_file_test(test, condition) && !read_comparison(test, condition)) {
        condition.pattern.emplace(test, condition.any_case, directive, reading);
    }
    rules.conditions.push_back(std::move(condition));
}

void read_status(std::string_view word, RewriteRule& rule, const Directive& directive) {
    const auto status = word.empty() ? 302 : redirect_status(word);
    if (!status) directive.fail("R=", word, " is not a status");
    (is_redirect(*status) ? rule.redirect : rule.refusal) = *status;
}

/// The flags that say which rule comes next.
bool read_flow_flag(const Flag& flag, RewriteRule& rule) {
    if (flag.is("L last PT passthrough")) {
        rule.next = std::max(rule.next, Next::stop);
    } else if (flag.is("END")) {
        rule.next = Next::end;
    } else if (flag.is("N next")) {
        rule.next = std::max(rule.next, Next::restart);
    } else if (flag.is("C chain")) {
        rule.chained = true;
    } else if (flag.is("S skip")) {
        rule.skip = ascii::parse_decimal<unsigned>(flag.value).value_or(0);
    } else {
        return false;
    }
    return true;
}

/// The flags that say how the target is made.
bool read_target_flag(const Flag& flag, RewriteRule& rule) {
    if (flag.is("NE noescape")) {
        rule.keeps_escapes = true;
    } else if (flag.is("QSA qsappend")) {
        rule.appends_query = true;
    } else if (flag.is("QSD qsdiscard")) {
        rule.drops_query = true;
    } else if (flag.is("DPI discardpath")) {
        rule.drops_path_info = true;
    } else if (flag.is("B")) {
        rule.escaping = GroupEscaping{std::string(flag.value)};
    } else if (flag.is("BCTLS")) {  // Control characters are escaped in any case.
        if (!rule.escaping) rule.escaping = GroupEscaping{" "};
    } else {
        return flag.is("NC nocase QSL qslast BNP backrefnoplus NS nosubreq UnsafeAllow3F "
                       "UnsafePrefixStat UNC");
    }
    return true;
}

/// Returns what cannot be evaluated in the flag, or nothing.
std::string read_flag(const Flag& flag, RewriteRule& rule, const Directive& directive,
                      const Reading& reading) {
    if (flag.is("F forbidden G gone")) {
        rule.refusal = flag.is("F forbidden") ? 403 : 410;
    } else if (flag.is("R redirect")) {
        read_status(flag.value, rule, directive);
    } else if (flag.is("E env")) {
        std::string_view name = flag.value.substr(0, flag.value.find(':'));
        take_prefix(name, "!");
        const std::size_t reference = name.find_first_of("$%");
        rule.variable_names.push_back(
            ascii::concat(name.substr(0, reference), reference < name.size() ? "*" : ""));
        return rule.variables.emplace_back(flag.value, dialect).unknown();
    } else if (flag.is("T type")) {
        return rule.media_type.emplace(flag.value, dialect).unknown();
    } else if (flag.is("P proxy H handler")) {
        return ascii::concat("the flag ", flag.name);
    } else if (flag.is("CO cookie BNE")) {
        reading.skip(directive, ascii::concat("the flag ", flag.name));
    } else if (!read_flow_flag(flag, rule) && !read_target_flag(flag, rule)) {
        directive.fail("unknown flag ", flag.name);
    }
    return {};
}

void read_rule(const Directive& directive, const Reading& reading) {
    RewriteRules& rules = reading.scope->rewrite;
    const Words words = directive.rewrite_words();
    const std::vector<Flag> flags = split_flags(words, directive);
    const auto has = [&](std::string_view names) {
        return std::ranges::any_of(flags, [&](const Flag& flag) { return flag.is(names); });
    };
    RewriteRule rule;
    rule.place = reading.place(directive);
    rule.conditions = std::exchange(rules.conditions, {});
    std::string_view pattern = words[0];
    rule.negated = take_prefix(pattern, "!");
    rule.pattern.emplace(pattern, has("NC nocase"), directive, reading);

    std::string unknown = std::exchange(rules.unknown, {});
    for (const Flag& flag : flags) {
        std::string found = read_flag(flag, rule, directive, reading);
        if (!found.empty()) unknown = std::move(found);
    }
    if (rule.escaping) rule.escaping->space_as_plus = !has("BNP backrefnoplus");
    if (words[1] != "-" && rule.refusal == 0) {
        Template& path = rule.path.emplace(words[1], dialect);
        if (!path.unknown().empty()) unknown = path.unknown();
        if (rule.keeps_escapes) rule.fragment = path.split('#');
        rule.query = path.split('?', has("QSL qslast"));
    }

    if (!unknown.empty()) {
        const bool follows_chain = !rules.rules.empty() && rules.rules.back().chained;
        if (rule.path || rule.refusal != 0 || rule.next != Next::go_on || rule.skip != 0 ||
            rule.chained || follows_chain || has("P proxy H handler")) {
            rule.complaint = reading.deny(directive, unknown);
        } else {  // It could only set variables. It keeps its place, for the flag S to count.
            reading.skip(directive, ascii::concat("it needs ", unknown, ", and"));
            Words& doubted = reading.scope->environment.doubted;
            doubted.insert(doubted.end(), rule.variable_names.begin(), rule.variable_names.end());
            rule.pattern.reset();
        }
    }
    rules.rules.push_back(std::move(rule));
}

void read_options(const Directive& directive, const Reading& reading,
                  RewriteRules::Options& options) {
    using enum RewriteRules::Options::Parent;
    for (const std::string& word : directive.words(1)) {
        const std::string option = ascii::lowered(word);
        if (option == "inherit" || option == "inheritbefore") {
            options.inherit = option == "inherit" ? after : before;
        } else if (option == "inheritdown" || option == "inheritdownbefore") {
            options.inherit_down = option == "inheritdown" ? after : before;
        } else if (option == "ignoreinherit") {
            options.ignores_inherit_down = true;
        } else if (option == "allownoslash") {
            options.allows_no_slash = true;
        } else if (option == "mergebase") {
            options.merges_base = true;
        } else {
            reading.skip(directive, word);
        }
    }
}

}  // namespace

bool read_rewrite(const Directive& directive, const Reading& reading) {
    RewriteRules& rules = reading.scope->rewrite;
    if (directive.is("RewriteRule")) {
        read_rule(directive, reading);
    } else if (directive.is("RewriteCond")) {
        read_condition(directive, reading);
    } else if (directive.is("RewriteEngine")) {
        rules.engine = directive.is_on();
    } else if (directive.is("RewriteOptions")) {
        read_options(directive, reading, rules.options ? *rules.options : rules.options.emplace());
    } else if (directive.is("RewriteBase")) {
        rules.base = directive.words(1, 1).front();
        if (!rules.base.starts_with('/')) directive.fail("it must start with a slash");
        if (!rules.base.ends_with('/')) rules.base += '/';
    } else {
        return false;
    }
    rules.is_present = true;
    return true;
}

}  // namespace foregate::htaccess
