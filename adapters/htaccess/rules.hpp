#pragma once

#include <deque>

#include "foregate/adapters/htaccess/access.hpp"
#include "foregate/adapters/htaccess/documents.hpp"
#include "foregate/adapters/htaccess/environment.hpp"
#include "foregate/adapters/htaccess/handlers.hpp"
#include "foregate/adapters/htaccess/headers.hpp"
#include "foregate/adapters/htaccess/redirect.hpp"
#include "foregate/adapters/htaccess/rewrite.hpp"

namespace foregate::htaccess {

/// The argument of Files or FilesMatch.
struct FilePattern {
    [[nodiscard]] bool matches(std::string_view name) const;

    std::string wildcard;
    std::optional<Regex> regex;
};

/// What Apache merges as a unit: the top level of a file, or one Files section.
struct Scope {
    [[nodiscard]] bool covers(std::string_view name) const {
        return !files || files->matches(name);
    }

    std::optional<FilePattern> files;
    EnvironmentRules environment;
    AccessRules access;
    RewriteRules rewrite;
    std::vector<Redirect> redirects;
    HandlerRules handlers;
    DocumentRules documents;
    std::vector<HeaderRule> headers;
};

struct Rules {
    std::string fault;  // If it is set, every request gets 500.
    Scope top;
    std::deque<Scope> sections;
    Words secret_files;
    Words remarks;
};

}  // namespace foregate::htaccess
