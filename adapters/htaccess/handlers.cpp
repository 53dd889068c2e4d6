#include "foregate/adapters/htaccess/handlers.hpp"

#include "foregate/adapters/htaccess/escape.hpp"
#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

using Meaning = HandlerRules::Meaning;
using Mapping = HandlerRules::Mapping;
using Mappings = std::vector<Mapping> HandlerRules::*;

bool mentions(std::string_view name, std::string_view parts) {
    while (!parts.empty()) {
        if (name.find(ascii::take_until(parts, ' ')) != std::string_view::npos) return true;
    }
    return false;
}

Meaning meaning_of_type(std::string_view name) {
    if (name == "none") return Meaning::removed;
    if (name == "application/x-httpd-cgi") return Meaning::cgi;
    if (mentions(name, "php-source phps server-parsed")) return Meaning::other;
    // Hosters have many names for PHP, such as application/x-httpd-ea-php81 and x-mapp-php5.
    if (mentions(name, "php") && !name.starts_with("text/")) return Meaning::php;
    if (mentions(name, "x-httpd-")) return Meaning::other;
    return is_among(name, "text/plain application/octet-stream") ? Meaning::inert
                                                                 : Meaning::nothing;
}

Meaning meaning_of_handler(std::string_view name, bool by_suffix) {
    if (name == "cgi-script") return Meaning::cgi;
    if (name.starts_with("proxy:")) return mentions(name, "fcgi:") ? Meaning::php : Meaning::other;
    if (const Meaning meaning = meaning_of_type(name); runs(meaning)) return meaning;
    if (mentions(name, "fcgi fastcgi")) return Meaning::source;
    if (is_among(name, "none default-handler")) return Meaning::inert;
    // Sites switch scripts off by giving a whole folder to a handler that does not exist.
    const bool exists = mentions(name, "-script -handler server- python perl wsgi jakarta type-map "
                                       "send-as-is imap-file");
    return by_suffix || exists ? Meaning::other : Meaning::inert;
}

void read_mappings(const Directive& directive, HandlerRules& rules) {
    const bool of_handler = ascii::lowered(directive.name).ends_with("handler");
    const bool removes = ascii::istarts_with(directive.name, "Remove");
    const bool adds = ascii::istarts_with(directive.name, "Add");
    Words words = adds || removes ? directive.words(adds ? 2 : 1) : directive.words(1, 1);
    const std::string name = removes ? "" : without_controls(ascii::lowered(words.front()));
    Meaning meaning = of_handler ? meaning_of_handler(name, adds) : meaning_of_type(name);
    if (removes) meaning = Meaning::removed;

    std::vector<Mapping>& list = of_handler ? rules.handlers : rules.types;
    if (!adds && !removes) list.push_back({{}, meaning, name});
    for (const std::string& word : std::span(words).subspan(removes ? 0 : 1)) {
        list.push_back({(word.starts_with('.') ? "" : ".") + ascii::lowered(word), meaning, name});
    }
    // Apache applies a scope's RemoveHandler after its AddHandler, whatever their order.
    std::ranges::stable_partition(
        rules.handlers, [](const Mapping& mapping) { return mapping.meaning != Meaning::removed; });
}

void read_options(const Directive& directive, const Reading& reading) {
    std::optional<bool>& exec_cgi = reading.scope->handlers.exec_cgi;
    bool replaces = false;
    for (const std::string& word : directive.words()) {
        std::string_view option = word;
        const bool removes = take_prefix(option, "-");
        if (!removes && !take_prefix(option, "+") && !std::exchange(replaces, true)) {
            exec_cgi = false;
        }
        if (is_among(option, "ExecCGI All RunScripts")) {
            exec_cgi = !removes;
        } else if (is_among(option, "Indexes MultiViews Includes IncludesNOEXEC")) {
            if (!removes) reading.skip(directive, word);
        } else if (is_among(option, "FollowSymLinks SymLinksIfOwnerMatch")) {
            if (removes) reading.skip(directive, word);
        } else if (!ascii::iequals(option, "None")) {
            directive.fail("unknown option ", word);
        }
    }
}

struct Found {
    Meaning meaning = Meaning::nothing;
    std::string_view name;
    std::size_t depth = 0;
};

Found find_mapping(const Round& round, Mappings list, std::string_view suffix) {
    Found found;
    for (std::size_t depth = 0; depth < round.layers.size(); ++depth) {
        for (const Mapping& mapping : round.layers[depth].scope->handlers.*list) {
            if (!ascii::iequals(mapping.suffix, suffix)) continue;
            found = {mapping.meaning, mapping.name, depth};
        }
    }
    for (const Layer& layer : round.layers) {
        const Words& actions = layer.scope->handlers.actions;
        if (!runs(found.meaning) && std::ranges::find(actions, found.name) != actions.end()) {
            found.meaning = Meaning::other;
        }
    }
    return found;
}

/// A handler overrules a type, though a type can take the place of a handler that was removed.
Meaning meaning_of(const Found& handler, const Found& type) {
    if (handler.meaning == Meaning::nothing) return type.meaning;
    const bool takes_over =
        handler.meaning == Meaning::removed && runs(type.meaning) && type.depth >= handler.depth;
    return takes_over ? type.meaning : handler.meaning;
}

Meaning meaning_of_suffix(const Round& round, std::string_view suffix) {
    return meaning_of(find_mapping(round, &HandlerRules::handlers, suffix),
                      find_mapping(round, &HandlerRules::types, suffix));
}

std::string_view last_suffix(std::string_view name) {
    return name.substr(std::min(name.rfind('.'), name.size()));
}

std::string_view stem(std::string_view name) {
    return name.substr(0, name.size() - last_suffix(name).size());
}

void add_suffix(Words& suffixes, std::string_view suffix) {
    std::string entry = ascii::lowered(suffix);
    if (entry.empty() || std::ranges::find(suffixes, entry) != suffixes.end()) return;
    suffixes.push_back(std::move(entry));
}

/// A Files section maps no suffix by name, but this file may be a copy of one that it runs.
void list_suffix_of_original(Round& round, const Scope& section) {
    const auto runs_all = [](const Mapping& entry) {
        return entry.suffix.empty() && runs(entry.meaning);
    };
    if (std::ranges::none_of(section.handlers.handlers, runs_all) &&
        std::ranges::none_of(section.handlers.types, runs_all)) {
        return;
    }
    std::string_view name = round.name.substr(0, round.name.find_last_not_of("~#") + 1);
    for (; !last_suffix(name).empty(); name = stem(name)) {
        if (section.covers(name)) add_suffix(round.ruling.handled_suffixes, last_suffix(name));
    }
}

void list_handled_suffixes(Round& round) {
    for (const Layer& layer : round.layers) {
        for (const Mappings list : {&HandlerRules::handlers, &HandlerRules::types}) {
            for (const auto& [suffix, meaning, name] : layer.scope->handlers.*list) {
                if (runs(meaning) && runs(meaning_of_suffix(round, suffix))) {
                    add_suffix(round.ruling.handled_suffixes, suffix);
                }
            }
        }
    }
    for (const Folder& folder : round.visit.folders) {
        for (const Scope& section : folder.rules->sections) list_suffix_of_original(round, section);
    }
}

/// Apache would run `upload.php.jpg`. We neither run it nor send it.
bool has_inner_handler(const Round& round) {
    for (std::string_view name = stem(round.name); !last_suffix(name).empty(); name = stem(name)) {
        if (runs(find_mapping(round, &HandlerRules::handlers, last_suffix(name)).meaning)) {
            return true;
        }
    }
    return false;
}

void apply_meaning(Meaning meaning, Round& round) {
    Ruling& ruling = round.ruling;
    switch (meaning) {
    case Meaning::nothing: break;
    case Meaning::removed:
    case Meaning::inert: ruling.cgi_is_off = ruling.php_is_off = true; break;
    case Meaning::cgi: ruling.handler = Ruling::Handler::cgi; break;
    case Meaning::php: ruling.handler = Ruling::Handler::php; break;
    case Meaning::source:
        if (is_among(last_suffix(round.name), ".php .phtml .phar")) break;
        [[fallthrough]];
    case Meaning::other: ruling.handler = Ruling::Handler::other;
    }
}

}  // namespace

bool read_handlers(const Directive& directive, const Reading& reading) {
    HandlerRules& rules = reading.scope->handlers;
    if (is_among(directive.name,
                 "AddHandler SetHandler RemoveHandler AddType ForceType RemoveType")) {
        read_mappings(directive, rules);
    } else if (directive.is("Options")) {
        read_options(directive, reading);
    } else if (directive.is("Action")) {
        rules.actions.push_back(ascii::lowered(directive.words(2).front()));
        if (rules.actions.back().empty()) directive.fail("it lacks a handler or a type");
        reading.skip(directive);
    } else if (is_among(directive.name, "php_flag php_value php_admin_flag php_admin_value")) {
        const Words words = directive.words(2);
        if (!ascii::iequals(words[0], "engine")) return false;
        rules.php_engine = is_among(words[1], "on 1 true yes");
    } else {
        return false;
    }
    return true;
}

void choose_handler(Round& round) {
    Ruling& ruling = round.ruling;
    Found handler = find_mapping(round, &HandlerRules::handlers, "");
    Found type = find_mapping(round, &HandlerRules::types, "");
    if (type.meaning == Meaning::removed) type = {};
    if (const std::string_view suffix = last_suffix(round.name); !suffix.empty()) {
        if (handler.name.empty()) handler = find_mapping(round, &HandlerRules::handlers, suffix);
        if (type.name.empty()) type = find_mapping(round, &HandlerRules::types, suffix);
    }
    Meaning meaning = meaning_of(handler, type);
    if (handler.name.empty() && !runs(meaning) && has_inner_handler(round))
        meaning = Meaning::other;
    apply_meaning(meaning, round);
    // A type has no say over a folder of CGI scripts.
    if (handler.meaning == Meaning::nothing) ruling.cgi_is_off = false;
    if (!runs(type.meaning)) ruling.media_type = type.name;

    bool exec_cgi = round.visit.exec_cgi || ruling.handler != Ruling::Handler::cgi;
    bool php_engine = true;
    for (const Layer& layer : round.layers) {
        exec_cgi = layer.scope->handlers.exec_cgi.value_or(exec_cgi);
        php_engine = layer.scope->handlers.php_engine.value_or(php_engine);
    }
    if (!exec_cgi) ruling.cgi_is_off = true;
    if (!php_engine) ruling.php_is_off = true;
    list_handled_suffixes(round);
}

}  // namespace foregate::htaccess
