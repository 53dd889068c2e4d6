#include "foregate/adapters/wsgi/environ.hpp"

#include "foregate/adapters/wsgi/file_wrapper.hpp"
#include "foregate/adapters/wsgi/response.hpp"

namespace foregate::wsgi {
namespace {

py::object checked_object(PyObject* made) {
    if (made == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(made);
}

py::object latin1(std::string_view text) {
    return checked_object(
        PyUnicode_DecodeLatin1(text.data(), static_cast<Py_ssize_t>(text.size()), nullptr));
}

void set_item(py::handle dict, py::handle key, py::handle value) {
    if (PyDict_SetItem(dict.ptr(), key.ptr(), value.ptr()) != 0) throw py::error_already_set();
}

}  // namespace

EnvironMaker::EnvironMaker(const ServerSettings& settings) {
    template_["SERVER_SOFTWARE"] = cgi::server_software;
    template_["wsgi.version"] = py::make_tuple(1, 0);
    template_["wsgi.errors"] = py::module_::import("sys").attr("stderr");
    template_["wsgi.multithread"] = settings.threads > 1;
    template_["wsgi.multiprocess"] = settings.workers > 1;
    template_["wsgi.run_once"] = false;
    template_["wsgi.input_terminated"] = true;
    template_["wsgi.file_wrapper"] = py::type::of<FileWrapper>();

    // With the keys that every request has, a copy is large enough for its headers too.
    raw_uri_ = declare("RAW_URI", "");
    url_scheme_ = declare("wsgi.url_scheme", "http");
    input_ = declare("wsgi.input", "");
    start_response_ = declare(Response::key, "");
    for (std::size_t i = 0; i < variables_.size(); ++i) {
        variables_[i] = declare(cgi::variable_names[i]);
    }
    Request usual;
    usual.method = "GET";
    cgi::for_each_variable(usual, 0, [&](cgi::Variable variable, std::string_view value) {
        const auto index = static_cast<std::size_t>(variable);
        variables_[index] = declare(cgi::variable_names[index], std::string(value));
    });
}

EnvironMaker::Variable EnvironMaker::declare(std::string_view name,
                                             std::optional<std::string> usual) {
    Variable variable{.key = latin1(name), .usual = std::move(usual)};
    if (variable.usual) template_[variable.key] = latin1(*variable.usual);
    return variable;
}

py::dict EnvironMaker::make(const Request& request, py::handle input, py::handle start_response) {
    auto made =
        py::reinterpret_steal<py::dict>(checked_object(PyDict_Copy(template_.ptr())).release());
    const auto set = [&](const Variable& variable, std::string_view text) {
        if (variable.usual != text) set_item(made, variable.key, latin1(text));
    };
    cgi::for_each_variable(request, request.mount_size,
                           [&](cgi::Variable variable, std::string_view value) {
                               set(variables_[static_cast<std::size_t>(variable)], value);
                           });
    set(raw_uri_, request.target);
    set(url_scheme_, request.scheme());
    set_item(made, input_.key, input);
    set_item(made, start_response_.key, start_response);
    cgi::for_each_joined_header(request, [&](std::string_view name, std::string_view value) {
        if (const py::handle key = key_of_header(name)) set_item(made, key, latin1(value));
    });
    return made;
}

py::handle EnvironMaker::key_of_header(std::string_view name) {
    Header& header = headers_[ascii::fingerprint(name)];
    if (header.name != name) {
        const std::string variable = cgi::header_variable(name);
        header = {.name = std::string(name),
                  .key = variable.empty() ? py::object() : latin1(variable)};
    }
    return header.key;
}

}  // namespace foregate::wsgi
