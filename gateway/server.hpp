#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "foregate/gateway/router.hpp"

namespace foregate {

/// The exit statuses of a start that fails.
inline constexpr int exit_bad_setting = 2;
inline constexpr int exit_failed_start = 3;
inline constexpr int exit_bad_app = 4;

/// What a language runtime in the process needs done around a worker.
class Runtime {
public:
    virtual ~Runtime() = default;

    virtual pid_t fork();
    /// Runs the whole life of a worker, in the child, and returns its exit status.
    virtual int run_worker(const std::function<void()>& life);
    /// May keep a worker's main thread until `ended` is requested.
    virtual void use_main_thread(const std::stop_token& /*ended*/) {}
};

/// Routes and the sockets that they are served on. Use it once, with run() or with start().
class Server {
public:
    /// Checks the settings, and binds nothing. Throws SettingError.
    Server(ServerSettings settings, std::vector<Route> routes);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    /// Cuts what start() began and stop() has not drained.
    ~Server();

    /// Supervises worker processes until a signal ends them, and returns the exit status.
    int run();
    int run(Runtime& runtime);
    /// Does what a worker does before it serves, in a child, and returns that child's exit status.
    int check(Runtime& runtime);

    /// What it would do with a GET for `url`, a path or a whole URL, in lines. It runs nothing.
    /// Throws SettingError.
    [[nodiscard]] std::string explain(std::string_view url) const;

    /// Serves in this process, in the background, with no signal handlers.
    void start();
    /// Drains what start() began.
    void stop();

    /// Once it serves: `http://HOST:PORT` or `unix:PATH` for each address.
    [[nodiscard]] std::vector<std::string> urls() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace foregate
