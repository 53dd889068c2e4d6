#include "foregate/adapters/htaccess/redirect.hpp"

#include "foregate/adapters/htaccess/escape.hpp"
#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

bool is_target(std::string_view text) {
    static constexpr ascii::Alphabet scheme_letters{"+-."};
    const std::size_t colon = text.find(':');
    return text.starts_with('/') || (colon != 0 && colon != std::string_view::npos &&
                                     scheme_letters.spells(text.substr(0, colon)));
}

/// What follows the rule's prefix in `url`, if it starts with those segments.
std::optional<std::string_view> after_prefix(std::string_view url, std::string_view prefix) {
    if (!url.starts_with(prefix)) return std::nullopt;
    url.remove_prefix(prefix.size());
    if (prefix.ends_with('/') || url.empty() || url.starts_with('/')) return url;
    return std::nullopt;
}

std::optional<std::string> target_of(const Redirect& rule, const Round& round) {
    if (!rule.pattern) {
        if (rule.prefix.empty()) return escaped(rule.target, url_letters);
        const auto rest = after_prefix(round.visit.url, rule.prefix);
        if (!rest) return std::nullopt;
        return escaped(rule.target, url_letters) + escaped(*rest, plain_letters);
    }
    Groups groups;
    if (!rule.pattern->matches(round.visit.url, &groups)) return std::nullopt;
    const Sources sources{round, groups};
    std::string target = escaped(rule.path.expand(sources), plain_letters);
    if (rule.query) target.append("?") += escaped(rule.query->expand(sources), query_letters);
    if (rule.fragment) target.append("#") += escaped(rule.fragment->expand(sources), url_letters);
    return target;
}

void answer(const Redirect& rule, std::string target, Round& round) {
    if (!rule.complaint.empty()) throw Undecided(rule.complaint);
    round.trace(rule.place, ": answers with ", rule.status);
    if (!is_redirect(rule.status)) {
        round.refuse(rule.status);
    } else if (!is_target(target)) {
        round.refuse(500, rule.place + ": its target is neither a URL nor a path from the root");
    } else {
        if (!round.visit.query.empty() && target.find('?') == std::string::npos) {
            target.insert(std::min(target.find('#'), target.size()),
                          "?" + escaped(round.visit.query, query_letters));
        }
        round.ruling.action = Ruling::Action::redirect;
        round.ruling.status = rule.status;
        round.ruling.target = with_one_slash(target);
    }
}

}  // namespace

std::optional<unsigned> redirect_status(std::string_view word) {
    if (ascii::iequals(word, "permanent")) return 301;
    if (ascii::iequals(word, "temp")) return 302;
    if (ascii::iequals(word, "seeother")) return 303;
    if (ascii::iequals(word, "gone")) return 410;
    const auto status = ascii::parse_decimal<unsigned>(word);
    return status >= 200U && status <= 599U ? status : std::nullopt;
}

bool read_redirect(const Directive& directive, const Reading& reading) {
    if (!is_among(directive.name, "Redirect RedirectMatch RedirectPermanent RedirectTemp")) {
        return false;
    }
    Redirect rule;
    rule.place = reading.place(directive);
    if (directive.is("RedirectPermanent")) rule.status = 301;
    Words words = directive.words(1, 3);
    if (const auto status = redirect_status(words.front())) {
        rule.status = *status;
        words.erase(words.begin());
    }
    if (is_redirect(rule.status)) {
        if (words.empty()) directive.fail("it lacks the URL to redirect to");
        rule.target = std::move(words.back());
        words.pop_back();
    }
    if (words.size() > 1) directive.fail("it takes a status, a path and, for a 3xx, a URL");

    if (directive.is("RedirectMatch")) {
        if (words.empty()) directive.fail("it needs a pattern and a URL");
        rule.pattern.emplace(words.front(), false, directive, reading);
        rule.path = Template(rule.target, Template::Dialect::groups);
        rule.fragment = rule.path.split('#');
        rule.query = rule.path.split('?');
    } else if (is_redirect(rule.status) && !is_target(rule.target)) {
        directive.fail("its target is neither a URL nor a path from the root");
    } else if (!words.empty()) {
        const auto slashes = [](char a, char b) { return a == '/' && b == '/'; };
        std::ranges::unique_copy(words.front(), std::back_inserter(rule.prefix), slashes);
    } else if (rule.target.find("%{") != std::string::npos) {
        rule.complaint = reading.deny(directive, "an expression");
    }
    reading.scope->redirects.push_back(std::move(rule));
    return true;
}

void redirect(Round& round) {
    for (auto layer = round.layers.rbegin(); layer != round.layers.rend(); ++layer) {
        for (const Redirect& rule : layer->scope->redirects) {
            if (auto target = target_of(rule, round)) {
                answer(rule, std::move(*target), round);
                return;
            }
        }
    }
}

}  // namespace foregate::htaccess
