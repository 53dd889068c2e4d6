#include "foregate/adapters/htaccess/environment.hpp"

#include "foregate/adapters/htaccess/facts.hpp"
#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

using Test = EnvironmentRules::Test;

EnvironmentRules::Assignment read_assignment(std::string_view word) {
    std::string_view name = ascii::take_until(word, '=');
    if (take_prefix(name, "!") || word == "!") return {std::string(name), std::nullopt};
    return {std::string(name), Template(word.empty() ? "1" : word, Template::Dialect::groups)};
}

Test read_test(const Directive& directive, const Reading& reading) {
    const bool of_browser = ascii::istarts_with(directive.name, "Browser");
    const bool any_case = ascii::lowered(directive.name).ends_with("nocase");
    Words words = directive.words(of_browser ? 2 : 3);
    if (of_browser) words.insert(words.begin(), "User-Agent");

    Test test{{}, words[0], {}, Regex(words[1], any_case, directive, reading), {}};
    static constexpr ascii::Alphabet header_letters{"-_"};
    if (is_among(test.name, "Remote_Addr Remote_Host Server_Addr Request_Method Request_URI")) {
        test.fact = find_fact(test.name);
    } else if (ascii::iequals(test.name, "Request_Protocol")) {
        test.fact = find_fact("SERVER_PROTOCOL");
    } else if (!header_letters.spells(test.name)) {
        test.names.emplace(test.name, any_case, directive, reading);
    }
    for (std::size_t i = 2; i < words.size(); ++i) {
        test.assignments.push_back(read_assignment(words[i]));
    }
    return test;
}

/// Says whether the subject is known.
bool append_subject(std::string& out, const Test& test, const Round& round) {
    const Request& request = round.visit.request;
    if (test.fact) {
        append_fact(out, *test.fact, round);
    } else if (test.names) {
        for (const Field& field : request.fields) {
            if (!test.names->matches(field.name)) continue;
            out.clear();
            round.append_header(out, field.name);
        }
    } else if (request.header(test.name)) {
        round.append_header(out, test.name);
    } else {
        out += round.variable(test.name).value_or("");
        return !round.doubts(test.name);
    }
    return true;
}

void run_test(const Test& test, Round& round, std::string& subject) {
    subject.clear();
    if (!append_subject(subject, test, round)) {
        for (const auto& assignment : test.assignments) round.doubted.emplace_back(assignment.name);
        return;
    }
    Groups groups;
    if (!test.pattern.matches(subject, &groups)) return;
    for (const auto& [name, value] : test.assignments) {
        round.set_variable(name,
                           value ? std::optional(value->expand({round, groups})) : std::nullopt);
    }
}

}  // namespace

bool read_environment(const Directive& directive, const Reading& reading) {
    EnvironmentRules& rules = reading.scope->environment;
    if (is_among(directive.name, "SetEnvIf SetEnvIfNoCase BrowserMatch BrowserMatchNoCase")) {
        rules.tests.push_back(read_test(directive, reading));
    } else if (directive.is("SetEnv")) {
        const Words words = directive.words(1, 2);
        rules.settings.emplace_back(words[0], words.size() == 2 ? words[1] : "");
    } else if (directive.is("UnsetEnv")) {
        for (const std::string& name : directive.words(1)) {
            rules.settings.emplace_back(name, std::nullopt);
        }
    } else {
        return false;
    }
    return true;
}

void doubt_variables(const Directive& directive, const Reading& reading) {
    Words& doubted = reading.scope->environment.doubted;
    const std::string name = ascii::lowered(directive.name);
    if (name.starts_with("geoip")) doubted.emplace_back("GEOIP_*");
    if (name.starts_with("maxminddb")) doubted.emplace_back("MMDB_*");
    if (name.starts_with("ip2location")) doubted.emplace_back("IP2LOCATION_*");
    if (name == "ssloptions") doubted.emplace_back("SSL_*");
    if (name.find("env") == std::string::npos) return;
    for (const std::string& word : directive.words()) {
        doubted.push_back(read_assignment(word).name);
    }
}

void test_environment(Round& round) {
    std::string subject;
    for (const Layer& layer : round.layers) {
        for (const Test& test : layer.scope->environment.tests) run_test(test, round, subject);
    }
}

void set_environment(const Round& round) {
    for (const Layer& layer : round.layers) {
        for (const auto& [name, value] : layer.scope->environment.settings) {
            round.set_variable(name, value);
        }
    }
}

}  // namespace foregate::htaccess
