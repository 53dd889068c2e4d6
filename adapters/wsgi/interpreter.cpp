#include "foregate/adapters/wsgi/interpreter.hpp"

#include <csignal>

#include "foregate/adapters/wsgi/application.hpp"
#include "foregate/adapters/wsgi/gil.hpp"

// It stands in for the package, whose extension would be a second copy of this library.
PYBIND11_EMBEDDED_MODULE(foregate, module) {
    module.attr("__version__") = FOREGATE_VERSION;
    foregate::wsgi::Application::bind(module);
}

namespace foregate::wsgi {

Interpreter::Interpreter(const ServerSettings& settings, const std::string& python)
    : Host(settings.threads) {
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.parse_argv = 0;
    config.install_signal_handlers = 0;  // They are the host program's,
    std::signal(SIGPIPE, SIG_IGN);       // but Python's sockets rely on this.
    PyConfig_SetBytesString(&config, &config.program_name, python.c_str());
    py::initialize_interpreter(&config, 0, nullptr, false);
    py::module_::import("sys").attr("path").attr("insert")(
        0, py::module_::import("os").attr("getcwd")());
    py::module_::import("foregate");
    py::module_::import("threading");  // The thread that first does so is its main one.
    main_thread_ = PyEval_SaveThread();
}

Interpreter::~Interpreter() {
    threads().shut_down();
    PyEval_RestoreThread(main_thread_);
    py::finalize_interpreter();
}

std::shared_ptr<Handler> Interpreter::app(const std::string& name) const {
    const WithGil gil;
    return make_handler(py::cpp_function([name] {
        py::object found = py::module_::import("pkgutil").attr("resolve_name")(name);
        if (PyCallable_Check(found.ptr()) == 0) {
            py::set_error(PyExc_TypeError, (name + " cannot be called; write module:attr").c_str());
            throw py::error_already_set();
        }
        return found;
    }));
}

}  // namespace foregate::wsgi
