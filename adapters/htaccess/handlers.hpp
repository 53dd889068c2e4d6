// Which files run, and as what: handlers, media types, ExecCGI and PHP's engine switch.
#pragma once

#include "foregate/adapters/htaccess/round.hpp"

namespace foregate::htaccess {

struct HandlerRules {
    /// What the name of a handler, or of a media type, means for a file.
    enum class Meaning : std::uint8_t {
        nothing,  // An ordinary type.
        removed,
        inert,  // Apache would send the file as it is.
        cgi,
        php,
        source,  // Something runs it: PHP if the name says so, and otherwise nothing that we have.
        other,
    };
    struct Mapping {
        std::string suffix;  // In lower case, with its dot. Empty for SetHandler and ForceType.
        Meaning meaning;
        std::string name;
    };

    std::vector<Mapping> handlers;  // Later ones win.
    std::vector<Mapping> types;
    Words actions;  // Handlers and types that Action gives to a script.
    std::optional<bool> exec_cgi;
    std::optional<bool> php_engine;
};

constexpr bool runs(HandlerRules::Meaning meaning) { return meaning >= HandlerRules::Meaning::cgi; }

bool read_handlers(const Directive& directive, const Reading& reading);

/// Fills in the ruling's handler, its switches, its handled suffixes and its media type.
void choose_handler(Round& round);

}  // namespace foregate::htaccess
