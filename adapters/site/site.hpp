// The backends that are a folder. They differ in which of its files run, and share all the rest:
// the walk, .htaccess, and what is never sent.
#pragma once

#include "foregate/adapters/backend.hpp"

namespace foregate::site {

/// A program, or a folder whose scripts are run and whose other files are never sent.
std::shared_ptr<Handler> make_cgi_handler(const BackendSpec& spec);
std::shared_ptr<Handler> make_static_handler(const BackendSpec& spec);
std::shared_ptr<Handler> make_php_handler(const BackendSpec& spec);

}  // namespace foregate::site
