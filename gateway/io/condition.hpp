#pragma once

#include <coroutine>

#include "foregate/gateway/io/task.hpp"
#include "foregate/gateway/io/timer.hpp"

namespace foregate {

/// A suspended task: on a Condition's list, and then on its loop's.
struct Waiter : ListHook {
    std::coroutine_handle<> task;
    const char* activity = nullptr;  // What its loop was doing when it was suspended.
};

/// A condition variable for the tasks of one loop: check the state, wait, and check again.
class Condition {
public:
    /// Awaiting it gives false if the deadline came first.
    class [[nodiscard]] Wait : Waiter {
    public:
        Wait(Condition& condition, Time deadline);

        static bool await_ready() { return false; }
        void await_suspend(std::coroutine_handle<> waiting);
        bool await_resume() {
            timer_.cancel();
            return !expired_;
        }

    private:
        Condition& condition_;
        Time deadline_;
        Timer timer_;
        bool expired_ = false;
    };

    Wait wait(Time deadline = never) { return {*this, deadline}; }

    /// Wakes every waiter, once the caller has suspended or returned to the loop.
    void notify() {
        if (!waiters_.empty()) wake_all();
    }

private:
    void wake_all();

    List<Waiter> waiters_;
};

Task<> sleep_for(Duration duration);

}  // namespace foregate
