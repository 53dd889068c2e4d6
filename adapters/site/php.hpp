#pragma once

#include "foregate/adapters/backend.hpp"
#include "foregate/adapters/script_runner.hpp"

namespace foregate::site {

/// What runs a site's PHP: the workers of `upstream`, or else php-fpm or php-cgi under our
/// supervisor. Throws SettingError.
std::shared_ptr<ScriptRunner> make_php_runner(const BackendSpec& spec);

}  // namespace foregate::site
