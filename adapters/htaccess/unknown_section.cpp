#include "foregate/adapters/htaccess/unknown_section.hpp"

#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

bool has_access_rule(const AccessRules& rules) {
    return rules.hosts || !rules.required.members.empty() || rules.type || rules.user_file ||
           rules.group_file || rules.needs_tls || !rules.obstacles.empty();
}

void keep_doubts(const Scope& inside, Words& doubted) {
    const EnvironmentRules& environment = inside.environment;
    doubted.insert(doubted.end(), environment.doubted.begin(), environment.doubted.end());
    for (const auto& setting : environment.settings) doubted.push_back(setting.first);
    for (const auto& test : environment.tests) {
        for (const auto& assignment : test.assignments) doubted.push_back(assignment.name);
    }
    for (const RewriteRule& rule : inside.rewrite.rules) {
        doubted.insert(doubted.end(), rule.variable_names.begin(), rule.variable_names.end());
    }
}

void keep_handlers(const HandlerRules& inside, HandlerRules& kept) {
    if (inside.exec_cgi == false) kept.exec_cgi = false;
    if (inside.php_engine == false) kept.php_engine = false;
    for (const auto list : {&HandlerRules::handlers, &HandlerRules::types}) {
        for (HandlerRules::Mapping mapping : inside.*list) {
            if (runs(mapping.meaning)) {
                mapping.meaning = HandlerRules::Meaning::source;
            } else if (list == &HandlerRules::types) {
                continue;
            }
            (kept.*list).push_back(std::move(mapping));
        }
    }
}

/// Says whether anything in it denies.
bool keep_scope(Scope& inside, Scope& kept, const Methods& methods, const std::string& complaint) {
    auto& obstacles = kept.access.obstacles;
    const std::size_t before = obstacles.size() + kept.redirects.size();
    if (has_access_rule(inside.access)) obstacles.push_back({complaint, methods, {}});
    for (const RewriteRule& rule : inside.rewrite.rules) {
        if (rule.refusal == 0) continue;
        obstacles.push_back({complaint, {}, rule.negated ? std::nullopt : rule.pattern});
    }
    for (Redirect& rule : inside.redirects) {
        if (is_redirect(rule.status)) continue;
        rule.complaint = complaint;
        kept.redirects.push_back(std::move(rule));
    }
    keep_doubts(inside, kept.environment.doubted);
    keep_handlers(inside.handlers, kept.handlers);
    return obstacles.size() + kept.redirects.size() != before;
}

}  // namespace

void keep_what_hides(Rules inside, const Directive& section, const Reading& reading) {
    Rules& rules = *reading.rules;
    const std::string complaint = reading.deny(section, "this section");
    bool denies = keep_scope(inside.top, *reading.scope, reading.methods, complaint);
    for (Scope& scope : inside.sections) {
        Scope& kept = rules.sections.emplace_back();
        kept.files = scope.files;
        if (keep_scope(scope, kept, reading.methods, complaint)) denies = true;
    }
    std::ranges::move(inside.secret_files, std::back_inserter(rules.secret_files));
    if (denies) return;
    rules.remarks.pop_back();
    reading.skip(section, "this section");
}

}  // namespace foregate::htaccess
