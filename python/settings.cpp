#include "settings.hpp"

#include <pybind11/chrono.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

namespace foregate::python {
namespace {

using namespace pybind11::literals;

// In the order of Setting::field's alternatives.
constexpr std::array kinds{"switch", "count", "size", "duration", "text", "path", "list", "map"};
// In the order of Backend::Target.
constexpr std::array targets{"app", "path", "command", "addresses"};

template <class Settings, std::size_t Size>
void declare(const std::array<Setting<Settings>, Size>& table, const char* scope, py::list& out) {
    const Settings defaults;
    for (const Setting<Settings>& row : table) {
        const py::object value =
            std::visit([&](auto field) { return py::cast(defaults.*field); }, row.field);
        out.append(py::dict("name"_a = row.name, "scope"_a = scope,
                            "kind"_a = kinds.at(row.field.index()), "default"_a = value,
                            "help"_a = row.help, "automatic_default"_a = row.automatic_default));
    }
}

template <class Settings, std::size_t Size>
Settings read(const std::array<Setting<Settings>, Size>& table, const py::dict& values) {
    Settings settings;
    for (const Setting<Settings>& row : table) {
        const py::str name(row.name);
        if (!values.contains(name)) continue;
        std::visit([&]<class T>(T Settings::* field) { settings.*field = values[name].cast<T>(); },
                   row.field);
    }
    return settings;
}

}  // namespace

py::list declare_settings() {
    py::list settings;
    declare(route_settings, "route", settings);
    declare(backend_settings, "backend", settings);
    declare(server_settings, "server", settings);
    return settings;
}

py::list declare_backends() {
    py::list declared;
    for (const Backend& backend : backends()) {
        declared.append(py::dict("name"_a = backend.name,
                                 "target"_a = targets.at(static_cast<std::size_t>(backend.target)),
                                 "help"_a = backend.help,
                                 "settings"_a = py::str(backend.settings).attr("split")()));
    }
    return declared;
}

ServerSettings read_server_settings(const py::dict& values) {
    ServerSettings settings = read(server_settings, values);
    settings.private_files = values["private_files"].cast<Texts>();
    return settings;
}

RouteSettings read_route_settings(const py::dict& values) { return read(route_settings, values); }

BackendSettings read_backend_settings(const py::dict& values) {
    return read(backend_settings, values);
}

}  // namespace foregate::python
