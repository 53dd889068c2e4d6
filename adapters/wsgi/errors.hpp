// Exceptions on their way into and out of Python. All of it needs the GIL.
#pragma once

#include <pybind11/pybind11.h>

namespace foregate::wsgi {

namespace py = pybind11;

/// Logs a Python exception after `context`, with its traceback.
void log_exception(std::string_view context, const py::error_already_set& error);

/// Raises BrokenPipeError.
[[noreturn]] void raise_abandoned();

/// Has this module's functions raise BrokenPipeError for RequestOver.
void translate_exceptions();

/// What a listener finds in `context.error` for a failure that did not come from Python.
py::object to_python(const std::exception_ptr& failure);

}  // namespace foregate::wsgi
