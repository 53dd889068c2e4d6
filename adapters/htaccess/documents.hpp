// What stands in for a folder, a missing file or an error.
#pragma once

#include "foregate/adapters/htaccess/round.hpp"

namespace foregate::htaccess {

struct DocumentRules {
    std::optional<Words> index;
    std::optional<std::string> fallback;
    std::vector<Ruling::ErrorDocument> errors;  // An empty value restores the default.
};

bool read_documents(const Directive& directive, const Reading& reading);
void choose_documents(Round& round);

}  // namespace foregate::htaccess
