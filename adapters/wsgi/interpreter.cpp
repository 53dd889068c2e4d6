#include "foregate/adapters/wsgi/interpreter.hpp"

#include <csignal>

#include "foregate/adapters/wsgi/application.hpp"
#include "foregate/adapters/wsgi/errors.hpp"
#include "foregate/adapters/wsgi/gil.hpp"

// It stands in for the package, whose extension would be a second copy of this library.
// NOLINTNEXTLINE(misc-*,bugprone-throwing-static-initialization): the macro's own code
PYBIND11_EMBEDDED_MODULE(foregate, module) {
    module.attr("__version__") = FOREGATE_VERSION;
    foregate::wsgi::Application::bind(module);
}

namespace foregate::wsgi {
namespace {

/// Keeps Python's exceptions from the host program.
class NamedApp final : public Handler {
public:
    NamedApp(std::string name, std::shared_ptr<Handler> app)
        : name_(std::move(name)), app_(std::move(app)) {}

    Task<> handle(Exchange& exchange) override { return app_->handle(exchange); }
    void prepare(const Preparation& preparation) override { app_->prepare(preparation); }
    void stop() override { app_->stop(); }

    void start() override {
        const WithGil gil;
        try {
            app_->start();
        } catch (const py::error_already_set& error) {
            log_exception("cannot load " + name_, error);
            const std::string_view cause = error.what();
            throw AppError(
                ascii::concat("cannot load ", name_, ": ", cause.substr(0, cause.find('\n'))));
        }
    }

private:
    std::string name_;
    std::shared_ptr<Handler> app_;
};

void import_first_from(const std::filesystem::path& folder) {
    const py::module_ os = py::module_::import("os");
    const py::object name = os.attr("fsdecode")(py::bytes(folder.native()));
    py::module_::import("sys").attr("path").attr("insert")(0,
                                                           os.attr("path").attr("abspath")(name));
}

py::object import_app(const std::string& name) {
    py::object found = py::module_::import("pkgutil").attr("resolve_name")(name);
    if (PyCallable_Check(found.ptr()) == 0) {
        throw py::type_error("it cannot be called; write module:attr");
    }
    return found;
}

}  // namespace

Interpreter::Interpreter(const ServerSettings& settings, const std::string& python)
    : Host(settings.threads) {
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.parse_argv = 0;
    config.install_signal_handlers = 0;  // They are the host program's,
    std::signal(SIGPIPE, SIG_IGN);       // but Python's sockets rely on this.
    PyConfig_SetBytesString(&config, &config.program_name, python.c_str());
    py::initialize_interpreter(&config, 0, nullptr, false);
    import_first_from(settings.chdir);
    py::module_::import("foregate");
    py::module_::import("threading");  // The thread that first does so is its main one.
    main_thread_ = PyEval_SaveThread();
}

Interpreter::~Interpreter() {  // NOLINT(bugprone-exception-escape): it has the GIL by then
    threads().shut_down();
    PyEval_RestoreThread(main_thread_);
    py::finalize_interpreter();
}

std::shared_ptr<Handler> Interpreter::app(const std::string& name) const {
    const WithGil gil;
    const py::cpp_function load([name] { return import_app(name); });
    return std::make_shared<NamedApp>(name, make_handler(load));
}

int Interpreter::run_worker(const std::function<void()>& life) {
    bool app_failed = false;
    const int status = Host::run_worker([&] {
        try {
            life();
        } catch (const AppError&) {
            app_failed = true;
        }
    });
    return app_failed ? exit_bad_app : status;
}

}  // namespace foregate::wsgi
