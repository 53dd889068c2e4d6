#pragma once

#include "foregate/adapters/wsgi/environ.hpp"
#include "foregate/adapters/wsgi/input.hpp"

namespace foregate::wsgi {

/// A WSGI callable, as Python threads see it. It needs the GIL, also to be destroyed.
class Application {
public:
    /// Registers the Python types that apps are given. Call it once, first.
    static void bind_types(py::module_& module);

    Application(py::object callable, const ServerSettings& settings)
        : callable_(std::move(callable)), environ_(settings) {}

    /// Runs a call whose ticket has been taken. Whatever the app raises is a logged 500.
    static void answer(std::shared_ptr<Call> call);

private:
    py::object callable_;
    EnvironMaker environ_;
    InputMaker input_;
};

/// Logs a Python exception after `context`, with its traceback.
void log_exception(std::string_view context, const py::error_already_set& error);

/// On the main thread, runs the handlers that an app has set for signals that have come. It takes
/// the GIL.
void run_signal_handlers();

}  // namespace foregate::wsgi
