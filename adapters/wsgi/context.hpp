#pragma once

#include <pybind11/pybind11.h>

#include "foregate/gateway/servlet/shared_context.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// Adds `start_async` and `AsyncContext` to a module.
void bind_async(py::module_& module);

/// The one Python object of `context`. Its listeners run on `threads`.
py::object python_context(const std::shared_ptr<AsyncContext>& context, Executor& threads);

/// Makes `error` the `context.error` of that object, unless it has one.
void record_error(py::handle context, const py::error_already_set& error);

}  // namespace foregate::wsgi
