#pragma once

#include "foregate/adapters/htaccess/reading.hpp"

namespace foregate::htaccess {

/// Takes from `inside`, the rules of a section whose condition we cannot evaluate, only what is
/// safe whether or not it holds: what could refuse denies, what switches scripts off does so, and
/// the variables that it could set are doubted.
void keep_what_hides(Rules inside, const Directive& section, const Reading& reading);

}  // namespace foregate::htaccess
