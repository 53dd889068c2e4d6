#include "runtime.hpp"

#include <poll.h>

#include "foregate/adapters/wsgi/application.hpp"
#include "foregate/gateway/io/pipe.hpp"

namespace foregate::python {
namespace {

namespace py = pybind11;

py::object lifecycle(const char* step) { return py::module_::import("foregate.worker").attr(step); }

}  // namespace

pid_t PythonRuntime::fork() {
    const py::gil_scoped_acquire gil;
    return lifecycle("fork")().cast<pid_t>();
}

int PythonRuntime::run_worker(const std::function<void()>& life) {
    bool app_failed = false;
    const int status = Runtime::run_worker([&] {
        try {
            life();
        } catch (const py::error_already_set& error) {
            const py::gil_scoped_acquire gil;
            lifecycle("report")(error.value());
            app_failed = true;
        }
    });
    const py::gil_scoped_acquire gil;
    lifecycle("finish")();
    return app_failed ? exit_bad_app : status;
}

void PythonRuntime::use_main_thread(const std::stop_token& ended) {
    if (pool_ != nullptr) {
        pool_->lend_thread(ended);
        return;
    }
    // Only this thread can run the signal handlers that an app has set.
    const Bell bell;
    const std::stop_callback on_end(ended, [&] { bell.ring(); });
    for (pollfd rung{.fd = bell.fd(), .events = POLLIN, .revents = 0}; ::poll(&rung, 1, -1) <= 0;) {
        wsgi::run_signal_handlers();
    }
}

}  // namespace foregate::python
