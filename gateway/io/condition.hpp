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
    /// Awaiting it gives false if the deadline came first. It is kept small: a coroutine's frame
    /// has room for each one that it awaits.
    class [[nodiscard]] Wait final : Waiter, Alarm {
    public:
        Wait(Condition& condition, Time deadline) : Alarm(deadline), condition_(&condition) {}

        static bool await_ready() { return false; }
        void await_suspend(std::coroutine_handle<> waiting);
        bool await_resume() {
            cancel();
            return condition_ != nullptr;
        }

    private:
        void on_expiry() override;

        Condition* condition_;  // Null once it has expired.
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
