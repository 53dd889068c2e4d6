// The phases of a request, in Apache's order.
#include <fnmatch.h>

#include "foregate/adapters/htaccess/htaccess.hpp"
#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

/// Every folder's top level merges before any folder's Files sections.
void find_layers(Round& round) {
    round.layers.reserve(round.visit.folders.size() + 4);
    for (const Folder& folder : round.visit.folders) {
        round.layers.push_back({&folder.rules->top, &folder});
    }
    for (const Folder& folder : round.visit.folders) {
        for (const Scope& section : folder.rules->sections) {
            if (section.covers(round.name)) round.layers.push_back({&section, &folder});
        }
    }
}

void run_phases(Round& round) {
    find_layers(round);
    choose_documents(round);
    choose_handler(round);
    test_environment(round);
    check_access(round);
    if (!round.is_answered()) rewrite(round);
    if (!round.is_answered()) redirect(round);
    if (!round.is_answered()) set_environment(round);
}

}  // namespace

bool FilePattern::matches(std::string_view name) const {
    if (regex) return regex->matches(name);
    if (wildcard.find_first_of("*?[") == std::string::npos) return name == wildcard;
    return fnmatch(wildcard.c_str(), std::string(name).c_str(), 0) == 0;
}

Ruling evaluate(const Visit& visit) {
    Round round(visit);
    for (const Folder& folder : visit.folders) {
        if (!folder.rules->fault.empty()) {
            round.refuse(500, folder.rules->fault);
            return std::move(round.ruling);
        }
        for (const std::string& file : folder.rules->secret_files) {
            round.ruling.secret_files.push_back(file.starts_with('/') ? file : folder.path + file);
        }
    }
    try {
        run_phases(round);
    } catch (const Undecided& error) {
        round.trace(error.what());
        round.refuse(403, error.what());
    }
    choose_headers(round);
    return std::move(round.ruling);
}

}  // namespace foregate::htaccess
