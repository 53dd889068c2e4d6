// foregate._core. The package has checked every value's type before it arrives here.
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>
#include <unistd.h>

#include "foregate/adapters/wsgi/application.hpp"
#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/adapters/wsgi/host.hpp"
#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/log.hpp"
#include "settings.hpp"

namespace foregate::python {
namespace {

namespace py = pybind11;

/// The package loads the apps, and so knows how to tell of one that fails.
class PackageHost final : public wsgi::Host {
public:
    using Host::Host;

private:
    void report(const py::error_already_set& error) const override {
        py::module_::import("foregate.apps").attr("report")(error.value());
    }
};

class PythonServer {
public:
    /// An `embedded` server is one for start(), whose main thread is not ours to use.
    PythonServer(const py::dict& values, const py::list& routes, bool embedded) {
        const ServerSettings settings = read_server_settings(values);
        const bool on_main_thread = settings.threads == 1 && !embedded;
        host_ = std::make_unique<PackageHost>(on_main_thread ? 0 : settings.threads);
        std::vector<Route> made;
        for (const py::handle route : routes) made.push_back(make_route(route, settings));
        server_ = std::make_unique<Server>(settings, std::move(made));
    }
    PythonServer(const PythonServer&) = delete;
    PythonServer& operator=(const PythonServer&) = delete;
    ~PythonServer() { stop(); }  // NOLINT(bugprone-exception-escape)

    int run() {
        return without_gil([&] { return server_->run(*host_); });
    }
    int check() {
        return without_gil([&] { return server_->check(*host_); });
    }

    [[nodiscard]] py::bytes explain(std::string_view url) const { return server_->explain(url); }

    std::vector<std::string> start() {
        starter_ = ::getpid();
        without_gil([&] { server_->start(); });
        return server_->urls();
    }

    /// True if it is left for another thread to do, because a view would wait for itself.
    bool stop() {
        // A fork of the host has none of the threads, and the sockets and pools are its parent's.
        if (starter_ != 0 && starter_ != ::getpid()) static_cast<void>(server_.release());
        if (!server_) return false;
        if (host_->threads().owns_this_thread()) return true;
        without_gil([&] {
            const std::scoped_lock lock(stop_mutex_);
            if (std::exchange(stopped_, true)) return;
            server_->stop();
            host_->threads().shut_down();
        });
        server_.reset();
        return false;
    }

private:
    static auto without_gil(auto&& work) -> decltype(work()) {
        const wsgi::WithoutGil release;
        return work();
    }

    [[nodiscard]] Route make_route(py::handle plan, const ServerSettings& server) const {
        const auto values = plan.attr("settings").cast<py::dict>();
        const auto name = plan.attr("backend").cast<std::string>();
        const Backend& backend = *std::ranges::find(backends(), name, &Backend::name);
        Route route(read_route_settings(values), nullptr);
        route.description = name + " " + plan.attr("label").cast<std::string>();
        if (backend.target == Backend::Target::app) {
            route.handler = host_->make_handler(plan.attr("target"));
            route.description += server.threads == 1
                                     ? " (1 thread)"
                                     : ascii::concat(" (up to ", server.threads, " threads)");
            return route;
        }
        try {
            route.handler = backend.make({.target = plan.attr("target").cast<Texts>(),
                                          .base = plan.attr("base").cast<std::filesystem::path>(),
                                          .settings = read_backend_settings(values)});
        } catch (const SettingError& error) {
            throw SettingError(plan.attr("place").cast<std::string>(), error.what());
        }
        return route;
    }

    std::unique_ptr<PackageHost> host_;
    std::unique_ptr<Server> server_;
    pid_t starter_ = 0;
    std::mutex stop_mutex_;  // A second caller waits for the first.
    bool stopped_ = false;
};

}  // namespace
}  // namespace foregate::python

PYBIND11_MODULE(_core, module) {
    using namespace foregate;
    using python::PythonServer;
    namespace py = pybind11;

    module.attr("version") = FOREGATE_VERSION;
    module.attr("io_backend") = Loop::backend();
    module.attr("EXIT_BAD_SETTING") = exit_bad_setting;
    module.attr("EXIT_FAILED_START") = exit_failed_start;
    py::register_exception<SettingError>(module, "SettingError", PyExc_ValueError);
    wsgi::Application::bind(module);
    module.def("declare_settings", python::declare_settings);
    module.def("declare_backends", python::declare_backends);
    module.def("log_error", [](std::string_view message, std::string_view detail) {
        log::write(log::Level::error, message, detail);
    });
    py::class_<PythonServer>(module, "Server")
        .def(py::init<const py::dict&, const py::list&, bool>())
        .def("run", &PythonServer::run)
        .def("check", &PythonServer::check)
        .def("explain", &PythonServer::explain)
        .def("start", &PythonServer::start)
        .def("stop", &PythonServer::stop);
}
