#pragma once

#include <pybind11/pybind11.h>

#include <unordered_map>

#include "foregate/gateway/settings.hpp"
#include "foregate/protocols/cgi/variables.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// Makes each request's `environ`, by copying a template. It needs the GIL.
class EnvironMaker {
public:
    explicit EnvironMaker(const ServerSettings& settings);

    py::dict make(const Request& request, py::handle input);

private:
    /// A key, with the value that it last had. Most values repeat, and need no new string.
    struct Entry {
        explicit Entry(std::string_view name);
        py::handle value_for(std::string_view text);

        py::object key;  // Null for a header that becomes no variable.
        py::object last_value;
    };

    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;  // NOLINT(readability-identifier-naming)
    };

    void set_header(py::handle variables, std::string_view name, std::string_view value);

    py::dict template_;
    std::vector<Entry> variables_;  // Indexed by cgi::Variable.
    Entry raw_uri_{"RAW_URI"};
    Entry url_scheme_{"wsgi.url_scheme"};
    Entry input_{"wsgi.input"};
    std::unordered_map<std::string, Entry, Hash, std::equal_to<>> headers_;
};

}  // namespace foregate::wsgi
