#include "foregate/adapters/wsgi/environ.hpp"

#include "foregate/adapters/wsgi/file_wrapper.hpp"

namespace foregate::wsgi {
namespace {

// Clients choose the names, so what is remembered of them is bounded.
constexpr std::size_t max_known_headers = 256;
constexpr std::size_t max_known_name = 64;

py::object checked_object(PyObject* made) {
    if (made == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(made);
}

py::object latin1(std::string_view text) {
    return checked_object(
        PyUnicode_DecodeLatin1(text.data(), static_cast<Py_ssize_t>(text.size()), nullptr));
}

std::string_view view_of(py::handle latin1_text) {
    return {static_cast<const char*>(PyUnicode_DATA(latin1_text.ptr())),
            static_cast<std::size_t>(PyUnicode_GET_LENGTH(latin1_text.ptr()))};
}

void set_item(py::handle dict, py::handle key, py::handle value) {
    if (PyDict_SetItem(dict.ptr(), key.ptr(), value.ptr()) != 0) throw py::error_already_set();
}

}  // namespace

EnvironMaker::Entry::Entry(std::string_view name) : last_value(latin1("")) {
    if (!name.empty()) key = latin1(name);
}

py::handle EnvironMaker::Entry::value_for(std::string_view text) {
    if (view_of(last_value) != text) last_value = latin1(text);
    return last_value;
}

EnvironMaker::EnvironMaker(const ServerSettings& settings) {
    template_["SERVER_SOFTWARE"] = cgi::server_software;
    template_["wsgi.version"] = py::make_tuple(1, 0);
    template_["wsgi.errors"] = py::module_::import("sys").attr("stderr");
    template_["wsgi.multithread"] = settings.threads > 1;
    template_["wsgi.multiprocess"] = settings.workers > 1;
    template_["wsgi.run_once"] = false;
    template_["wsgi.input_terminated"] = true;
    template_["wsgi.file_wrapper"] = py::type::of<FileWrapper>();
    for (const std::string_view name : cgi::variable_names) variables_.emplace_back(name);

    // With the keys that every request has, the copy is large enough for its headers too.
    for (const Entry* entry : {&raw_uri_, &url_scheme_, &input_})
        template_[entry->key] = py::none();
    cgi::for_each_variable(Request(), 0, [&](cgi::Variable variable, std::string_view) {
        template_[variables_[static_cast<std::size_t>(variable)].key] = py::none();
    });
}

py::dict EnvironMaker::make(const Request& request, py::handle input) {
    auto variables =
        py::reinterpret_steal<py::dict>(checked_object(PyDict_Copy(template_.ptr())).release());
    const auto set = [&](Entry& entry, std::string_view text) {
        set_item(variables, entry.key, entry.value_for(text));
    };
    cgi::for_each_variable(request, request.mount_size,
                           [&](cgi::Variable variable, std::string_view value) {
                               set(variables_[static_cast<std::size_t>(variable)], value);
                           });
    set(raw_uri_, request.target);
    set(url_scheme_, request.scheme());
    set_item(variables, input_.key, input);
    cgi::for_each_joined_header(request, [&](std::string_view name, std::string_view value) {
        set_header(variables, name, value);
    });
    return variables;
}

void EnvironMaker::set_header(py::handle variables, std::string_view name, std::string_view value) {
    auto known = headers_.find(name);
    if (known == headers_.end()) {
        Entry entry(cgi::header_variable(name));
        if (name.size() > max_known_name) {
            if (entry.key) set_item(variables, entry.key, latin1(value));
            return;
        }
        if (headers_.size() == max_known_headers) headers_.clear();
        known = headers_.emplace(name, std::move(entry)).first;
    }
    Entry& entry = known->second;
    if (entry.key) set_item(variables, entry.key, entry.value_for(value));
}

}  // namespace foregate::wsgi
