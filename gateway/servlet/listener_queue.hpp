#pragma once

#include <list>
#include <mutex>

#include "foregate/gateway/io/executor.hpp"

namespace foregate {

/// Runs the calls to one request's listeners in order, one at a time, each on its own executor.
/// Any thread may use it.
class ListenerQueue : public std::enable_shared_from_this<ListenerQueue> {
public:
    /// Only deliver() can run or destroy a call, so the rest are safe under a lock.
    void push(std::shared_ptr<Executor> executor, std::function<void()> call);
    /// While it is held, no call begins.
    void set_held(bool held);
    void deliver();

private:
    struct Entry {
        std::shared_ptr<Executor> executor;
        std::function<void()> call;
    };

    void run(const Executor* executor);

    std::mutex mutex_;
    std::list<Entry> entries_;
    bool held_ = false;
    bool running_ = false;
};

}  // namespace foregate
