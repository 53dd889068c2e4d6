#pragma once

#include "foregate/adapters/backend.hpp"

namespace foregate::site {

/// A program, or a folder whose scripts are run and whose other files are never sent.
std::shared_ptr<Handler> make_cgi_handler(const BackendSpec& spec);

}  // namespace foregate::site
