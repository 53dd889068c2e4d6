#pragma once

#include <atomic>
#include <functional>
#include <memory>

namespace foregate {

/// A place where work runs: a loop, or a pool of threads.
class Executor : public std::enable_shared_from_this<Executor> {
public:
    Executor() = default;
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;
    virtual ~Executor() = default;

    /// From any thread. `work` runs later, never within this call, and must not throw. False if
    /// the executor has ended, and so drops it.
    virtual bool execute(std::function<void()> work) = 0;

    /// How much work for it waits its turn elsewhere, and so is worth a moment before it ends.
    std::atomic<std::size_t> promised = 0;
};

}  // namespace foregate
