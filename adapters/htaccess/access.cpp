#include "foregate/adapters/htaccess/access.hpp"

#include "foregate/adapters/htaccess/escape.hpp"
#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

using Kind = Requirement::Kind;
using Setting = AccessRules::Setting;

void read_hosts(const Directive& directive, const Reading& reading, AccessRules::Hosts& hosts) {
    if (directive.is("Order")) {
        const std::string order = directive.words(1, 1).front();
        if (!is_among(order, "deny,allow allow,deny mutual-failure")) {
            directive.fail("it must be Deny,Allow or Allow,Deny");
        }
        hosts.allows_by_default.emplace_back(reading.methods, ascii::iequals(order, "deny,allow"));
    } else if (directive.is("Satisfy")) {
        const std::string word = directive.words(1, 1).front();
        if (!is_among(word, "any all")) directive.fail("it must be Any or All");
        hosts.satisfies_any.emplace_back(reading.methods, ascii::iequals(word, "any"));
    } else {
        const Words words = directive.words(2);
        if (!ascii::iequals(words[0], "from")) directive.fail("it must be followed by \"from\"");
        Requirement& list = directive.is("Allow") ? hosts.allowed : hosts.denied;
        for (const std::string& word : std::span(words).subspan(1)) {
            list.members.push_back(read_client(word, directive, reading));
        }
    }
}

bool read_authentication(const Directive& directive, const Reading& reading) {
    AccessRules& rules = reading.scope->access;
    const auto setting = [&] {
        return Setting{directive.words(1).front(), reading.place(directive)};
    };
    const auto supported = [&](Setting found, std::string_view list) {
        if (!is_among(found.value, list)) found.place = reading.deny(directive, found.value);
        return found;
    };
    if (directive.is("AuthType")) {
        rules.type = supported(setting(), "Basic None");
    } else if (directive.is("AuthBasicProvider")) {
        rules.provider = supported(setting(), "file");
    } else if (directive.is("AuthName")) {
        rules.realm = Setting{without_controls(directive.words(1, 1).front()), {}};
    } else if (directive.is("AuthUserFile") || directive.is("AuthGroupFile")) {
        Setting file = setting();
        reading.rules->secret_files.push_back(file.value);
        if (!file.value.starts_with('/')) {
            file.place = reading.deny(directive, "a path from Apache's ServerRoot");
        }
        (directive.is("AuthUserFile") ? rules.user_file : rules.group_file) = std::move(file);
    } else if (directive.is("AuthzSendForbiddenOnFailure")) {
        rules.forbids_on_failure = directive.is_on();
    } else {
        return false;
    }
    return true;
}

/// The innermost setting of a kind, or null.
template <class Value>
const Value* inherited(const Round& round, std::optional<Value> AccessRules::* member) {
    const Value* found = nullptr;
    for (const Layer& layer : round.layers) {
        if (const auto& value = layer.scope->access.*member) found = &*value;
    }
    return found;
}

bool choice_for(const std::vector<std::pair<Methods, bool>>& choices, std::string_view method,
                bool usual) {
    for (const auto& [methods, choice] : choices) {
        if (methods.has(method)) usual = choice;
    }
    return usual;
}

void check_obstacles(const Round& round) {
    const Visit& visit = round.visit;
    for (const auto& [scope, folder] : round.layers) {
        for (const auto& [complaint, methods, pattern] : scope->access.obstacles) {
            if (!methods.has(visit.request.method)) continue;
            const std::string path = ascii::concat(visit.file, visit.path_info);
            if (!pattern || pattern->matches(path) ||
                pattern->matches(path.substr(std::min(folder->path.size(), path.size())))) {
                throw Undecided(complaint);
            }
        }
    }
}

bool admits(const AccessRules::Hosts& hosts, std::string_view method, Judge& judge) {
    const bool allowed = judge.decide(hosts.allowed, Kind::any_of) == Verdict::granted;
    const bool denied = judge.decide(hosts.denied, Kind::any_of, true) == Verdict::granted;
    return choice_for(hosts.allows_by_default, method, true) ? allowed || !denied
                                                             : allowed && !denied;
}

/// The verdict of the Require lines that are in force.
Verdict authorize(const Round& round, Judge& judge) {
    using Merging = AccessRules::Merging;
    std::size_t first = 0;
    for (std::size_t i = 0; i < round.layers.size(); ++i) {
        const AccessRules& rules = round.layers[i].scope->access;
        if (rules.merging ? rules.merging == Merging::off : !rules.required.members.empty()) {
            first = i;
        }
    }
    std::optional<Verdict> so_far;  // None while no rule is about this method.
    for (const Layer& layer : std::span(round.layers).subspan(first)) {
        const AccessRules& rules = layer.scope->access;
        if (rules.required.members.empty()) continue;
        const Kind kind = rules.merging == Merging::either ? Kind::any_of : Kind::all_of;
        if (!applies(rules.required, round.visit.request.method)) continue;
        const Verdict verdict = judge.decide(rules.required, kind);
        so_far = so_far ? combine(kind, *so_far, verdict) : verdict;
    }
    return so_far.value_or(Verdict::granted);
}

/// Where the first Require line in force is, to name it in a complaint.
std::string place_of_requirement(const Round& round) {
    std::string place;
    for (const Layer& layer : round.layers) {
        const auto& members = layer.scope->access.required.members;
        if (!members.empty()) place = members.front().place;
    }
    return place;
}

void authenticate(Round& round, Judge& judge) {
    const Setting* type = inherited(round, &AccessRules::type);
    const Setting* realm = inherited(round, &AccessRules::realm);
    const Setting* provider = inherited(round, &AccessRules::provider);
    const Setting* users = inherited(round, &AccessRules::user_file);
    const Setting* groups = inherited(round, &AccessRules::group_file);
    if (type && !is_among(type->value, "Basic None")) throw Undecided(type->place);
    if (provider && !ascii::iequals(provider->value, "file")) throw Undecided(provider->place);
    if (!type || ascii::iequals(type->value, "None") || !realm || !users) {
        round.refuse(500, place_of_requirement(round) +
                              ": it needs a user; set AuthType Basic, AuthName and AuthUserFile");
        return;
    }
    if (!users->value.starts_with('/')) throw Undecided(users->place);
    if (groups && !groups->value.starts_with('/')) throw Undecided(groups->place);

    unsigned status = 401;
    if (std::optional<std::string> user = round.visit.world.authenticate(users->value)) {
        judge.admit(*user, groups ? std::string_view(groups->value) : "");
        if (authorize(round, judge) == Verdict::granted) {
            round.trace(users->place, ": admits ", *user);
            round.ruling.user = std::move(*user);
            return;
        }
        const bool* forbids = inherited(round, &AccessRules::forbids_on_failure);
        if (forbids && *forbids) status = 403;
    }
    round.ruling.realm = realm->value;
    round.refuse(status, judge.doubt());
}

void check_client(Round& round) {
    const Request& request = round.visit.request;
    Judge judge(round);
    if (const AccessRules::Hosts* hosts = inherited(round, &AccessRules::hosts)) {
        const bool admitted = admits(*hosts, request.method, judge);
        if (admitted == choice_for(hosts->satisfies_any, request.method, false)) {
            if (admitted) return;
            round.trace("Order, Allow and Deny refuse this client");
            round.refuse(403, judge.doubt());
            return;
        }
    }
    const Verdict verdict = authorize(round, judge);
    if (verdict == Verdict::granted) return;
    if (verdict == Verdict::needs_user) {
        authenticate(round, judge);
    } else {
        round.refuse(403, judge.doubt());
    }
    if (round.is_answered() && round.visit.trace) {
        round.trace(place_of_requirement(round), ": refuses with ", round.ruling.status);
    }
}

}  // namespace

bool read_access(const Directive& directive, const Reading& reading) {
    AccessRules& rules = reading.scope->access;
    if (is_among(directive.name, "Order Allow Deny Satisfy")) {
        read_hosts(directive, reading, rules.hosts ? *rules.hosts : rules.hosts.emplace());
    } else if (directive.is("AuthMerging")) {
        using enum AccessRules::Merging;
        const std::string word = ascii::lowered(directive.words(1, 1).front());
        if (!is_among(word, "off and or")) directive.fail("it must be Off, And or Or");
        rules.merging = word == "and" ? both : either;
        if (word == "off") rules.merging = off;
    } else if (directive.is("LimitRequestBody")) {
        rules.max_body = ascii::parse_decimal(directive.words(1, 1).front());
        if (!rules.max_body) directive.fail("it must be a number of bytes");
    } else if (directive.is("SSLRequireSSL")) {
        rules.needs_tls = true;
    } else if (is_among(directive.name, "SSLRequire SecRule SecFilter SecFilterSelective Include "
                                        "IncludeOptional AllowMethods") ||
               (directive.is("SSLVerifyClient") && is_among(directive.words(1)[0], "require on"))) {
        rules.obstacles.push_back({reading.deny(directive, "it"), {}, {}});
    } else {
        return read_authentication(directive, reading);
    }
    return true;
}

void check_access(Round& round) {
    const Request& request = round.visit.request;
    check_obstacles(round);
    const auto needs_tls = [](const Layer& layer) { return layer.scope->access.needs_tls; };
    if (!request.secure && std::ranges::any_of(round.layers, needs_tls)) {
        round.trace("SSLRequireSSL refuses a request without TLS");
        round.refuse(403);
        return;
    }
    check_client(round);
    const std::uint64_t* max_body = inherited(round, &AccessRules::max_body);
    if (!round.is_answered() && max_body && *max_body != 0 && request.content_length > *max_body) {
        round.refuse(413);
    }
}

}  // namespace foregate::htaccess
