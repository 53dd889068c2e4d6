#pragma once

#include "foregate/adapters/backend.hpp"

namespace foregate::cgi {

/// Runs a process for each request (RFC 3875). The target is one program or a folder of them.
std::shared_ptr<Handler> make_handler(const BackendSpec& spec);

}  // namespace foregate::cgi
