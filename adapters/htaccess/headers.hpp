// The Header directive.
#pragma once

#include "foregate/adapters/htaccess/round.hpp"

namespace foregate::htaccess {

struct HeaderRule {
    enum class Action : std::uint8_t { set, set_if_empty, add, append, merge, unset };

    Action action = Action::set;
    bool always = false;
    std::string name;
    Words value;            // Text and the names of variables by turns, starting with text.
    std::string condition;  // A variable that must be set, or with `!` must not.
};

bool read_header(const Directive& directive, const Reading& reading);

/// Sets the ruling's edit_head. A refusal or a redirect gets only the rules that say `always`.
void choose_headers(Round& round);

}  // namespace foregate::htaccess
