#pragma once

#include <pybind11/pybind11.h>

#include "foregate/adapters/wsgi/call.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// Makes `wsgi.input` from Python's own file types, so it has every method that apps expect.
class InputMaker {
public:
    static void bind_types(py::module_& module);

    [[nodiscard]] py::object make(const std::shared_ptr<Call>& call) const;

private:
    py::module_ io_ = py::module_::import("io");
    py::object bytes_io_ = io_.attr("BytesIO");
};

/// Raises BrokenPipeError.
[[noreturn]] void raise_abandoned();

}  // namespace foregate::wsgi
