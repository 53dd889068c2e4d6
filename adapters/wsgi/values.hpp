// What an app hands over for its response, checked as PEP 3333 has it. All of it needs the GIL.
#pragma once

#include <pybind11/pybind11.h>

#include <span>

#include "foregate/protocols/http/response_head.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

std::string type_name(py::handle object);

/// Those of a list or a tuple.
std::span<PyObject*> items_of(py::handle sequence);

/// The arguments of `start_response`.
ResponseHead read_head(py::handle status, py::handle headers);

/// A piece of a body. Any buffer but `bytes` is copied, because it may change.
py::bytes read_piece(py::handle piece);

}  // namespace foregate::wsgi
