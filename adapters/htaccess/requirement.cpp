#include "foregate/adapters/htaccess/requirement.hpp"

#include <bit>

namespace foregate::htaccess {
namespace {

using Kind = Requirement::Kind;

/// Apache also takes `10.1` and `10.1.0.0/255.255.0.0`.
std::optional<Network> parse_network(std::string_view text) {
    if (const auto network = Network::parse(text)) return network;
    std::string_view mask = text;
    std::string address(ascii::take_until(mask, '/'));
    if (address != text) {
        const auto bytes = parse_ip(std::string(mask));
        if (!bytes || mask.find(':') != std::string_view::npos) return std::nullopt;
        std::uint32_t bits = 0;
        for (const std::uint8_t byte : std::span(*bytes).last(4)) bits = (bits << 8U) | byte;
        if (std::countl_one(bits) != std::popcount(bits)) return std::nullopt;
        return Network::parse(ascii::concat(address, "/", std::popcount(bits)));
    }
    if (address.ends_with('.')) address.pop_back();
    const auto parts = std::ranges::count(address, '.') + 1;
    for (auto i = parts; i < 4; ++i) address += ".0";
    return Network::parse(ascii::concat(address, "/", parts * 8));
}

void add_network(Requirement& requirement, std::string_view word, const Directive& directive) {
    const auto network = parse_network(word);
    if (!network) directive.fail("\"", word, "\" is not an address or a network");
    requirement.kind = Kind::network;
    requirement.networks.push_back(*network);
}

void add_loopback(Requirement& requirement, const Directive& directive) {
    add_network(requirement, "127.0.0.0/8", directive);
    add_network(requirement, "::1", directive);
}

Requirement start_requirement(const Directive& directive, const Reading& reading) {
    Requirement requirement;
    requirement.methods = reading.methods;
    requirement.place = reading.place(directive);
    return requirement;
}

Kind kind_of_provider(std::string_view provider) {
    constexpr auto kinds = std::to_array<std::pair<std::string_view, Kind>>({
        {"ip", Kind::network},
        {"local", Kind::local},
        {"ssl", Kind::secure},
        {"env", Kind::variable},
        {"method", Kind::method},
        {"valid-user", Kind::valid_user},
        {"user", Kind::user},
        {"group", Kind::group},
    });
    for (const auto& [name, kind] : kinds) {
        if (ascii::iequals(name, provider)) return kind;
    }
    return Kind::unknown;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): as deep as sections nest.
bool applies(const Requirement& requirement, std::string_view method) {
    for (const Requirement& member : requirement.members) {
        if (applies(member, method)) return true;
    }
    return requirement.members.empty() && requirement.methods.has(method);
}

Requirement read_require(const Directive& directive, const Reading& reading) {
    Requirement requirement = start_requirement(directive, reading);
    Words& names = requirement.names;
    names = directive.words(1);
    requirement.negated = names.size() > 1 && ascii::iequals(names[0], "not");
    const std::string provider = ascii::lowered(names[requirement.negated ? 1 : 0]);
    names.erase(names.begin(), names.begin() + (requirement.negated ? 2 : 1));
    requirement.kind = kind_of_provider(provider);

    if (provider == "all") {
        if (names.size() != 1 || !is_among(names[0], "granted denied")) {
            directive.fail("\"all\" must be followed by \"granted\" or \"denied\" alone");
        }
        requirement.kind = ascii::iequals(names[0], "granted") ? Kind::everyone : Kind::nobody;
    } else if (provider == "ip") {
        if (names.empty()) directive.fail("it lacks an address");
        for (const std::string& name : names) add_network(requirement, name, directive);
    } else if (provider == "local" || (provider == "host" && names == Words{"localhost"})) {
        add_loopback(requirement, directive);
        if (provider == "local") requirement.kind = Kind::local;
    } else if (requirement.kind == Kind::unknown ||
               directive.arguments.find("%{") != std::string::npos) {
        requirement.kind = Kind::unknown;
        requirement.place = reading.deny(directive, ascii::concat("this \"", provider, "\" test"));
    }
    return requirement;
}

Requirement read_client(std::string_view word, const Directive& directive, const Reading& reading) {
    Requirement client = start_requirement(directive, reading);
    if (word.starts_with('#')) directive.fail("a comment needs a line of its own");
    if (ascii::iequals(word, "all")) {
        client.kind = Kind::everyone;
    } else if (take_prefix(word, "env=")) {
        client.kind = take_prefix(word, "!") ? Kind::no_variable : Kind::variable;
        client.names.emplace_back(word);
    } else if (ascii::iequals(word, "localhost")) {
        add_loopback(client, directive);
    } else if (ascii::iequals(word, "none")) {  // A common slip: to Apache, a host that nobody is.
        client.kind = Kind::nobody;
    } else if (word.find_first_of("/:") != std::string_view::npos ||
               word.find_first_not_of("0123456789.") == std::string_view::npos) {
        add_network(client, word, directive);
    } else {
        client.kind = Kind::unknown;
        client.place = reading.deny(directive, ascii::concat("the host name \"", word, "\""));
    }
    return client;
}

void add_member(Requirement& group, Requirement member, const Directive& directive) {
    if (member.negated && group.kind == Kind::any_of) {
        directive.fail("a negation has no effect here; put it inside <RequireAll>");
    }
    group.members.push_back(std::move(member));
}

Verdict combine(Kind group, Verdict a, Verdict b) {
    const Verdict decisive = group == Kind::all_of ? Verdict::denied : Verdict::granted;
    for (const Verdict verdict : {decisive, Verdict::needs_user}) {
        if (a == verdict || b == verdict) return verdict;
    }
    return a == Verdict::neutral ? b : a;
}

void Judge::admit(std::string_view user, std::string_view group_file) {
    user_ = user;
    group_file_ = group_file;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as sections nest.
Verdict Judge::decide(const Requirement& requirement, Kind parent, bool inverted) {
    if (!applies(requirement, round_.visit.request.method)) {
        return parent == Kind::all_of ? Verdict::granted : Verdict::neutral;
    }
    inverted = inverted != requirement.negated;
    const Kind kind = requirement.kind;
    Verdict verdict = Verdict::neutral;
    if (kind == Kind::all_of || kind == Kind::any_of) {
        for (const Requirement& member : requirement.members) {
            verdict = combine(kind, verdict, decide(member, kind, inverted));
        }
    } else if (!user_ && (kind == Kind::valid_user || kind == Kind::user || kind == Kind::group)) {
        verdict = Verdict::needs_user;
    } else {
        verdict = holds(requirement, inverted) ? Verdict::granted : Verdict::denied;
    }
    if (!requirement.negated) return verdict;
    return verdict == Verdict::granted ? Verdict::denied : Verdict::neutral;
}

bool Judge::holds(const Requirement& requirement, bool inverted) {
    const Request& request = round_.visit.request;
    const Words& names = requirement.names;
    switch (requirement.kind) {
    case Kind::everyone:
    case Kind::valid_user: return true;
    case Kind::network: return comes_from(requirement.networks);
    case Kind::local:
        return comes_from(requirement.networks) ||
               (client_ && request.client.address == request.server.address);
    case Kind::secure: return request.secure;
    case Kind::variable:
    case Kind::no_variable: return has_variable(requirement, inverted);
    case Kind::method: return names_method(names, request.method);
    case Kind::user: return std::ranges::find(names, user_.value_or("")) != names.end();
    case Kind::group: return is_in_group(names);
    case Kind::unknown: doubt_ = requirement.place; return inverted;
    default: return false;
    }
}

bool Judge::has_variable(const Requirement& requirement, bool inverted) {
    return std::ranges::any_of(requirement.names, [&](const std::string& name) {
        if (!round_.doubts(name)) {
            return round_.variable(name).has_value() == (requirement.kind == Kind::variable);
        }
        doubt_ = ascii::concat(requirement.place, ": it tests ", name,
                               ", which a skipped directive could set");
        return inverted;
    });
}

bool Judge::is_in_group(const Words& groups) const {
    if (group_file_.empty()) return false;
    std::string text = round_.visit.world.read(std::string(group_file_));
    std::ranges::replace(text, '\r', '\n');
    std::string_view rest = text;
    take_prefix(rest, "\xef\xbb\xbf");
    while (!rest.empty()) {
        std::string_view line = ascii::take_until(rest, '\n');
        const std::string_view group = ascii::trim(ascii::take_until(line, ':'));
        const auto is_it = [&](const std::string& name) { return ascii::iequals(name, group); };
        if (std::ranges::none_of(groups, is_it)) continue;
        const Words members = split_words(line);
        if (std::ranges::find(members, user_.value_or("")) != members.end()) return true;
    }
    return false;
}

bool Judge::comes_from(const std::vector<Network>& networks) {
    if (!client_) client_ = parse_ip(round_.visit.request.client.address);
    return client_ && std::ranges::any_of(networks, [&](const Network& network) {
               return network.contains(*client_);
           });
}

}  // namespace foregate::htaccess
