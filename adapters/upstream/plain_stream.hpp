// SCGI and uwsgi differ only in how they write the variables. In both the body follows as it is,
// the answer is in the CGI or the HTTP format, and the connection ends with it.
#pragma once

#include "foregate/adapters/backend.hpp"

namespace foregate {

/// The target is the addresses of workers that already run.
std::shared_ptr<Handler> make_scgi_handler(const BackendSpec& spec);
std::shared_ptr<Handler> make_uwsgi_handler(const BackendSpec& spec);

}  // namespace foregate
