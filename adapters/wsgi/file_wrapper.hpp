#pragma once

#include <pybind11/pybind11.h>

#include <optional>

#include "foregate/gateway/io/file_range.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// `wsgi.file_wrapper`. Middleware can iterate it; if it reaches us whole, the kernel sends it.
struct FileWrapper {
    static void bind_types(py::module_& module);

    /// The rest of the file, if reading it through its descriptor gives the same bytes.
    [[nodiscard]] std::optional<FileRange> rest() const;

    py::object file;
    py::ssize_t block_size;
};

}  // namespace foregate::wsgi
