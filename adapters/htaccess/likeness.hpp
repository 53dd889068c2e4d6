// The Apache that IfModule and IfVersion see.
#pragma once

#include "foregate/adapters/htaccess/reading.hpp"

namespace foregate::htaccess {

/// Each throws Broken.
bool module_test_holds(const Directive& section);
bool version_test_holds(const Directive& section, const Reading& reading);

}  // namespace foregate::htaccess
