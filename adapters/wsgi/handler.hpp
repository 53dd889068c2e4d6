#pragma once

#include <pybind11/pybind11.h>

#include "foregate/adapters/wsgi/thread_pool.hpp"
#include "foregate/gateway/handler.hpp"

namespace foregate::wsgi {

/// Serves a WSGI app (PEP 3333) on `threads`. Each worker calls `load` once, for the app.
/// Make and destroy the handler with the GIL held.
std::shared_ptr<Handler> make_handler(pybind11::function load, std::shared_ptr<ThreadPool> threads);

}  // namespace foregate::wsgi
