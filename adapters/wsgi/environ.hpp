#pragma once

#include <pybind11/pybind11.h>

#include "foregate/gateway/settings.hpp"
#include "foregate/protocols/cgi/variables.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// Makes each request's `environ`, by copying a template. It needs the GIL.
class EnvironMaker {
public:
    explicit EnvironMaker(const ServerSettings& settings);

    py::dict make(const Request& request, py::handle input, py::handle start_response);

private:
    /// A key of the template, and the value that it has there.
    struct Variable {
        py::object key;
        std::optional<std::string> usual;
    };
    struct Header {
        std::string name;
        py::object key;  // Null if it becomes no variable.
    };

    Variable declare(std::string_view name, std::optional<std::string> usual = {});
    py::handle key_of_header(std::string_view name);

    py::dict template_;
    std::array<Variable, cgi::variable_names.size()> variables_;  // Indexed by cgi::Variable.
    Variable raw_uri_;
    Variable url_scheme_;
    Variable input_;
    Variable start_response_;
    // The last name with each fingerprint. Clients choose the names, so it must not grow.
    std::array<Header, 256> headers_;
};

}  // namespace foregate::wsgi
