#pragma once

#include <pybind11/pybind11.h>

#include "foregate/gateway/servlet/shared_context.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// Adds `start_async` and `AsyncContext` to a module.
void bind_async(py::module_& module);

/// The one Python object of `context`. Its listeners run on `threads`.
py::object python_context(const std::shared_ptr<AsyncContext>& context, Executor& threads);

/// The `wsgi.input` of a view that is running, and the channel behind it.
struct ViewInput {
    py::object file;
    std::shared_ptr<Channel> channel;
};

/// Has that object's `input` go on from `view`'s. An empty one says that the view has returned.
void share_input(py::handle context, ViewInput view);

/// Makes `error` the `context.error` of that object, unless it has one.
void record_error(py::handle context, const py::error_already_set& error);

}  // namespace foregate::wsgi
