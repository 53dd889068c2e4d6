#include "foregate/adapters/htaccess/syntax.hpp"

namespace foregate::htaccess {
namespace {

constexpr std::size_t max_depth = 32;

/// Joins continued lines, whatever their line ends.
class Lines {
public:
    explicit Lines(std::string_view text) : rest_(text) {}

    [[nodiscard]] bool ended() const { return rest_.empty(); }
    [[nodiscard]] unsigned number() const { return number_; }

    std::string take() {
        std::string line(take_one());
        while (line.ends_with('\\') && !ended()) {
            line.pop_back();
            line += take_one();
        }
        std::ranges::replace_if(line, [](char c) { return c == '\f' || c == '\v'; }, ' ');
        return line;
    }

private:
    std::string_view take_one() {
        const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
        rest_.remove_prefix(line.size());
        if (!take_prefix(rest_, "\r\n") && !ended()) rest_.remove_prefix(1);
        ++number_;
        return line;
    }

    std::string_view rest_;
    unsigned number_ = 1;
};

Directive split_line(std::string_view line, unsigned number) {
    Directive directive;
    directive.line = number;
    directive.is_section = take_prefix(line, "<");
    if (directive.is_section) {
        const std::size_t end = line.rfind('>');
        if (end == std::string_view::npos) throw Broken(number, "this tag lacks its closing >");
        line = line.substr(0, end);
    }
    directive.name = line.substr(0, line.find_first_of(" \t"));
    directive.arguments = ascii::trim(line.substr(directive.name.size()));
    // Skipped as unknown, a `Deny` behind a no-break space would leave its folder open.
    static constexpr ascii::Alphabet name_letters{"_-"};
    std::string_view name = directive.name;
    if (directive.is_section) take_prefix(name, "/");
    if (name.empty() || !name_letters.spells(name)) {
        throw Broken(number,
                     "this line does not start with a directive's name; look for a stray or "
                     "invisible character, or start a comment with #");
    }
    return directive;
}

void close_section(std::vector<Directive>& open, const Directive& tag) {
    if (open.size() == 1 || !open.back().is(std::string_view(tag.name).substr(1))) {
        throw Broken(tag.line, "<", tag.name, "> does not close the section that is open here");
    }
    Directive section = std::move(open.back());
    open.pop_back();
    open.back().children.push_back(std::move(section));
}

/// Removes one word from `text`, which starts with it.
std::string take_word(std::string_view& text, bool for_rewrite) {
    const char quote = text.front() == '"' || text.front() == '\'' ? text.front() : '\0';
    std::string word;
    std::size_t i = quote == '\0' ? 0 : 1;
    for (; i < text.size(); ++i) {
        if (quote == '\0' ? ascii::is_blank(text[i]) : text[i] == quote) break;
        if (text[i] == '\\' && i + 1 < text.size()) {
            const char next = text[i + 1];
            if (for_rewrite && ascii::is_blank(next)) word += text[i++];
            if (!for_rewrite && (next == '\\' || next == quote)) ++i;
        }
        word += text[i];
    }
    text = ascii::trim(text.substr(std::min(i + 1, text.size())));
    return word;
}

Words take_words(std::string_view text, bool for_rewrite) {
    Words words;
    while (!text.empty()) words.push_back(take_word(text, for_rewrite));
    return words;
}

}  // namespace

Words Directive::words(std::size_t least, std::size_t most) const {
    Words found = split_words(arguments);
    if (found.size() < least) fail("it lacks an argument");
    if (found.size() > most) {
        fail("it has too many arguments; quote those with spaces, and give a comment its own line");
    }
    return found;
}

Words Directive::rewrite_words() const {
    Words found = take_words(arguments, true);
    if (found.size() < 2) fail("it needs two arguments");
    return found;
}

bool Directive::is_on() const {
    const std::string word = words(1).front();
    if (!is_among(word, "on off")) fail("it must be On or Off");
    return ascii::iequals(word, "on");
}

std::vector<Directive> read_directives(std::string_view text) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
        text.find('\0') != std::string_view::npos) {
        throw Broken(1, "the file is UTF-16, or is not text; save it as UTF-8");
    }
    std::vector<Directive> open(1);
    for (Lines lines(text); !lines.ended();) {
        const unsigned number = lines.number();
        const std::string whole = lines.take();
        std::string_view line = whole;
        take_prefix(line, "\xef\xbb\xbf");  // On any line: people join such files.
        line = ascii::trim(line);
        if (line.empty() || line.starts_with('#')) continue;

        Directive directive = split_line(line, number);
        if (!directive.is_section) {
            open.back().children.push_back(std::move(directive));
        } else if (directive.name.starts_with('/')) {
            close_section(open, directive);
        } else {
            if (open.size() > max_depth) directive.fail("sections are nested too deeply");
            open.push_back(std::move(directive));
        }
    }
    if (open.size() > 1) open.back().fail("it is never closed; add </", open.back().name, ">");
    return std::move(open.front().children);
}

Words split_words(std::string_view text) { return take_words(ascii::trim(text), false); }

bool is_among(std::string_view word, std::string_view list) {
    while (!list.empty()) {
        if (ascii::iequals(ascii::take_until(list, ' '), word)) return true;
    }
    return false;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!ascii::istarts_with(text, prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

}  // namespace foregate::htaccess
