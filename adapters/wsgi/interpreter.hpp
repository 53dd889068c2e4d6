#pragma once

#include <pybind11/embed.h>

#include "foregate/adapters/wsgi/host.hpp"

namespace foregate::wsgi {

/// CPython within a C++ program. Make one, on the main thread, before the Server that uses it, and
/// pass it to Server::run. No thread is left holding the GIL.
///
/// Apps can import from the current folder, and `import foregate` gives them `start_async`.
class Interpreter final : public Host {
public:
    /// It takes its packages from the environment of `python`: a path, or a name on PATH.
    explicit Interpreter(const ServerSettings& settings, const std::string& python = "python3");
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter() override;

    /// Serves the app that `module:attribute` names. Each worker imports it.
    [[nodiscard]] std::shared_ptr<Handler> app(const std::string& name) const;

private:
    PyThreadState* main_thread_ = nullptr;
};

}  // namespace foregate::wsgi
