// Carries the C++ tables of settings to Python, and checked values back.
#pragma once

#include <pybind11/pybind11.h>

#include "foregate/adapters/backend.hpp"

namespace foregate::python {

namespace py = pybind11;

/// A dict for each setting: name, scope, kind, default, help and automatic_default.
py::list declare_settings();
/// A dict for each backend: name, target, help and settings.
py::list declare_backends();

// Each takes the keys that it knows from `values`.
ServerSettings read_server_settings(const py::dict& values);
RouteSettings read_route_settings(const py::dict& values);
BackendSettings read_backend_settings(const py::dict& values);

}  // namespace foregate::python
