#pragma once

#include "foregate/adapters/wsgi/thread_pool.hpp"
#include "foregate/gateway/server.hpp"

namespace foregate::python {

/// Keeps the interpreter sound across a fork, and ends it as a worker ends. It is called without
/// the GIL.
class PythonRuntime final : public Runtime {
public:
    /// `main_thread_pool` is the pool that apps run on, if that is to be the main thread.
    explicit PythonRuntime(wsgi::ThreadPool* main_thread_pool) : pool_(main_thread_pool) {}

    pid_t fork() override;
    int run_worker(const std::function<void()>& life) override;
    void use_main_thread(const std::stop_token& ended) override;

private:
    wsgi::ThreadPool* pool_;
};

}  // namespace foregate::python
