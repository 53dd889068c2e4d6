#include "foregate/adapters/wsgi/host.hpp"

#include <poll.h>

#include "foregate/adapters/wsgi/application.hpp"
#include "foregate/adapters/wsgi/errors.hpp"
#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/gateway/explanation.hpp"
#include "foregate/gateway/io/pipe.hpp"
#include "foregate/gateway/process/signals.hpp"
#include "foregate/gateway/servlet/relay.hpp"

namespace foregate::wsgi {
namespace {

// Only the main thread can run the handlers that an app has set.
void run_signal_handlers() {
    const WithGil gil;
    if (PyErr_CheckSignals() != 0) {
        log_exception("a signal handler failed", py::error_already_set());
    }
}

// It is Python's own thread, so it cannot start once Python has ended.
bool run_on_new_thread(std::function<void()> work) {
    const bool has_gil = Py_IsInitialized() != 0 && PyGILState_GetThisThreadState() != nullptr &&
                         PyGILState_Check() != 0;
    if (!has_gil) return false;
    try {
        py::module_::import("_thread").attr("start_new_thread")(py::cpp_function(std::move(work)),
                                                                py::tuple());
        return true;
    } catch (const py::error_already_set&) {
        return false;
    }
}

/// A thread keeps the GIL for as long as jobs are queued.
class PythonThreads final : public ThreadPool {
public:
    explicit PythonThreads(unsigned most) : ThreadPool(most, "foregate-app") {}

    // A view, or a context, may outlive a Server, and its listeners must still hear the end.
    bool execute(std::function<void()> work) override {
        return ThreadPool::execute(work) || run_on_new_thread(std::move(work));
    }

private:
    void run_thread(const std::function<void()>& life) override {
        unblock_signals();  // Subprocesses would inherit the loop's mask.
        // One thread state for the thread's life, which keeps its thread-locals.
        const WithGil thread_state;
        const WithoutGil release;
        life();
    }
    void run_turn(const std::function<void()>& turn) override {
        const WithGil gil;
        turn();
    }
    void on_signal() override { run_signal_handlers(); }
};

/// Nothing that it does on a loop touches Python.
class WsgiHandler final : public Handler {
public:
    WsgiHandler(py::function load, std::shared_ptr<ThreadPool> threads)
        : load_(std::move(load)), threads_(std::move(threads)) {}
    ~WsgiHandler() override {
        const WithGil gil;
        application_.reset();
        call_python(Py_DecRef, load_.release().ptr());
    }

    void prepare(const Preparation& preparation) override { settings_ = &preparation.settings; }

    void start() override {
        const WithGil gil;
        application_ = std::make_shared<Application>(load_(), *settings_);
    }

    void stop() override { threads_->finish_chores(); }

    void explain(const Request& request, Explanation& out) const override {
        cgi::for_each_variable(
            request, request.mount_size, [&](cgi::Variable variable, auto value) {
                out.add_variable(cgi::variable_names.at(static_cast<std::size_t>(variable)), value);
            });
    }

    Task<> handle(Exchange& exchange) override {
        return relay(exchange, application_, threads_.get());
    }

private:
    py::function load_;
    std::shared_ptr<ThreadPool> threads_;
    const ServerSettings* settings_ = nullptr;
    std::shared_ptr<Servlet> application_;
};

void flush_streams() {
    for (const char* name : {"stdout", "stderr"}) {
        // An app may have closed it, or set it to None.
        if (PyObject* stream = PySys_GetObject(name)) {
            Py_XDECREF(PyObject_CallMethod(stream, "flush", nullptr));
        }
        PyErr_Clear();
    }
}

// Python's exit, but for the wait for every thread.
void run_exit_functions() {
    // Executors stop here. Without that, multiprocessing's exit function waits for their children.
    const py::object stops = py::module_::import("threading").attr("_threading_atexits");
    for (const py::handle stop : py::module_::import("builtins").attr("reversed")(stops)) stop();
    py::module_::import("atexit").attr("_run_exitfuncs")();
    flush_streams();
}

}  // namespace

Host::Host(unsigned threads)
    : threads_(std::make_shared<PythonThreads>(threads)), uses_main_thread_(threads == 0) {}

std::shared_ptr<Handler> Host::make_handler(py::function load) const {
    return std::make_shared<WsgiHandler>(std::move(load), threads_);
}

pid_t Host::fork() {
    const WithGil gil;
    flush_streams();  // Or the child would print it again.
    std::fflush(nullptr);
    const auto pid = py::module_::import("os").attr("fork")().cast<pid_t>();
    // The parent's clean-up, such as removing its files, is not a worker's.
    if (pid == 0) py::module_::import("atexit").attr("_clear")();
    return pid;
}

int Host::run_worker(const std::function<void()>& life) {
    bool app_failed = false;
    const int status = Runtime::run_worker([&] {
        try {
            life();
        } catch (const py::error_already_set& error) {
            const WithGil gil;
            report(error);
            app_failed = true;
        }
    });
    const WithGil gil;
    run_exit_functions();
    return app_failed ? exit_bad_app : status;
}

void Host::report(const py::error_already_set& error) const {
    log_exception("cannot load an app", error);
}

void Host::use_main_thread(const std::stop_token& ended) {
    if (uses_main_thread_) {
        threads_->lend_thread(ended);
        return;
    }
    const Bell bell;
    const std::stop_callback on_end(ended, [&] { bell.ring(); });
    for (pollfd rung{.fd = bell.fd(), .events = POLLIN, .revents = 0}; ::poll(&rung, 1, -1) <= 0;) {
        run_signal_handlers();
    }
}

}  // namespace foregate::wsgi
