#pragma once

#include <pybind11/embed.h>

#include "foregate/adapters/wsgi/host.hpp"

namespace foregate::wsgi {

/// Server::start() could not import an app. It holds nothing of Python's, so it may be caught after
/// the Interpreter has ended. The traceback is in the log.
class AppError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// CPython within a C++ program. Make one, on the main thread, before the Server that uses it, and
/// pass it to Server::run. No thread is left holding the GIL.
///
/// Apps can import from `chdir` or the current folder, and `import foregate` gives `start_async`.
class Interpreter final : public Host {
public:
    /// It takes its packages from the environment of `python`: a path, or a name on PATH.
    explicit Interpreter(const ServerSettings& settings, const std::string& python = "python3");
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter() override;

    /// Serves the app that `module:attribute` names. Each worker imports it. The handler must not
    /// outlive the interpreter.
    [[nodiscard]] std::shared_ptr<Handler> app(const std::string& name) const;

    int run_worker(const std::function<void()>& life) override;

private:
    PyThreadState* main_thread_ = nullptr;
};

}  // namespace foregate::wsgi
