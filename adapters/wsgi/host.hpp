#pragma once

#include <pybind11/pybind11.h>

#include "foregate/gateway/io/thread_pool.hpp"
#include "foregate/gateway/server.hpp"

namespace foregate::wsgi {

/// The interpreter as a server sees it: the threads that all of its apps share, and what keeps it
/// sound across a fork and ends it with a worker. Nothing here needs the GIL to be held.
class Host : public Runtime {
public:
    /// Apps run on up to `threads` threads, or with 0 on the main thread of a worker.
    explicit Host(unsigned threads);

    /// Serves a WSGI app (PEP 3333). Each worker calls `load` once, for the app.
    [[nodiscard]] std::shared_ptr<Handler> make_handler(pybind11::function load) const;
    [[nodiscard]] ThreadPool& threads() const { return *threads_; }

    pid_t fork() override;
    int run_worker(const std::function<void()>& life) override;
    void use_main_thread(const std::stop_token& ended) override;

protected:
    /// Logs why an app could not be loaded.
    virtual void report(const pybind11::error_already_set& error) const;

private:
    std::shared_ptr<ThreadPool> threads_;
    bool uses_main_thread_;
};

}  // namespace foregate::wsgi
