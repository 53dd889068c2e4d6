#include "foregate/adapters/htaccess/template.hpp"

#include "foregate/adapters/htaccess/escape.hpp"
#include "foregate/adapters/htaccess/facts.hpp"

namespace foregate::htaccess {
namespace {

void append_group(std::string& out, std::string_view group, const GroupEscaping* escaping) {
    if (escaping == nullptr) {
        out += group;
        return;
    }
    static constexpr ascii::Alphabet word_letters{"_"};
    for (const char c : group) {
        if (escaping->only.empty() ? word_letters.has(c)
                                   : escaping->only.find(c) == std::string::npos) {
            out += c;
        } else if (c == ' ' && escaping->space_as_plus) {
            out += '+';
        } else {
            append_escape(out, c);
        }
    }
}

}  // namespace

Template::Template(std::string_view text, Dialect dialect) {
    const bool rewrites = dialect == Dialect::rewrite;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const char next = i + 1 < text.size() ? text[i + 1] : '\0';
        const bool refers = c == '$' || (rewrites && c == '%');
        const std::size_t end =
            refers && rewrites && next == '{' ? text.find('}', i) : std::string_view::npos;
        if (c == '\\' && next != '\0') {
            add_text(text[++i]);
        } else if (refers && ascii::is_digit(next)) {
            pieces_.push_back({c == '$' ? Kind::rule_group : Kind::condition_group,
                               {},
                               static_cast<std::size_t>(text[++i] - '0')});
        } else if (end == std::string_view::npos) {
            add_text(c);
        } else {
            if (c == '$') unknown_ = "a look-up in a RewriteMap";
            if (c == '%') add_reference(text.substr(i + 2, end - i - 2));
            i = end;
        }
    }
}

void Template::add_text(char c) {
    if (pieces_.empty() || pieces_.back().kind != Kind::text) pieces_.push_back({Kind::text, {}});
    pieces_.back().text += c;
}

void Template::add_reference(std::string_view name) {
    if (take_prefix(name, "ENV:")) {
        pieces_.push_back({Kind::variable, std::string(name)});
    } else if (take_prefix(name, "HTTP:")) {
        pieces_.push_back({Kind::header, std::string(name)});
    } else if (const auto fact = find_fact(name)) {
        pieces_.push_back({Kind::fact, {}, *fact});
    } else if (is_among(name.substr(0, name.find(':')),
                        "SSL LA-U LA-F SCRIPT_USER SCRIPT_GROUP API_VERSION")) {
        unknown_ = ascii::concat("%{", name, "}");
    }  // Any other name is empty to Apache too.
}

std::optional<Template> Template::split(char mark, bool at_last) {
    for (std::size_t n = 0; n < pieces_.size(); ++n) {
        const std::size_t i = at_last ? pieces_.size() - 1 - n : n;
        std::string& text = pieces_[i].text;
        const std::size_t at = at_last ? text.rfind(mark) : text.find(mark);
        if (pieces_[i].kind != Kind::text || at == std::string::npos) continue;
        Template rest;
        rest.pieces_.assign(pieces_.begin() + static_cast<std::ptrdiff_t>(i), pieces_.end());
        rest.pieces_.front().text.erase(0, at + 1);
        text.resize(at);
        pieces_.resize(i + 1);
        return rest;
    }
    return std::nullopt;
}

void Template::append_to(std::string& out, const Sources& sources) const {
    const Round& round = sources.round;
    for (const auto& [kind, text, index] : pieces_) {
        switch (kind) {
        case Kind::text: out += text; break;
        case Kind::rule_group: append_group(out, sources.rule[index], sources.escaping); break;
        case Kind::condition_group:
            append_group(out, sources.condition[index], sources.escaping);
            break;
        case Kind::fact: append_fact(out, index, round); break;
        case Kind::header: round.append_header(out, text); break;
        case Kind::variable:
            if (sources.place && round.doubts(text)) {
                throw Undecided(ascii::concat(*sources.place, ": it depends on ", text,
                                              ", which a skipped directive could set"));
            }
            out += round.variable(text).value_or("");
        }
    }
}

std::string Template::expand(const Sources& sources) const {
    std::string out;
    append_to(out, sources);
    return out;
}

}  // namespace foregate::htaccess
