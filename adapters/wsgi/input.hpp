#pragma once

#include <pybind11/pybind11.h>

#include "foregate/gateway/servlet/call.hpp"
#include "foregate/gateway/servlet/channel.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// Makes `wsgi.input` from Python's own file types, so it has every method that apps expect.
class InputMaker {
public:
    static void bind_types(py::module_& module);

    [[nodiscard]] py::object make(const std::shared_ptr<Channel>& channel) const;
    /// The app is done with `input`. An async request reads on from where it stopped.
    static void leave(py::handle input, Call& call);
    /// The same for a read from `channel` that comes while the view is still running.
    static void hand_over(py::handle input, Channel& channel);

private:
    py::module_ io_ = py::module_::import("io");
    py::object bytes_io_ = io_.attr("BytesIO");
};

}  // namespace foregate::wsgi
