// Task is the coroutine type of everything that runs on a loop.
//
//  - A task starts when it is called, so one that never has to wait costs no scheduling, and one
//    that is kept in a variable runs beside its caller.
//  - Destroying a task cancels it, and all that it awaits: its locals are destroyed as if by an
//    exception. Whatever can suspend a task therefore unregisters itself in its destructor.
//  - Only the loop resumes tasks, one at a time, so any task may destroy another that it owns.
//
// g++ 12 miscompiles `co_await` in the condition of an `if` or a `while`, and aggregates or
// capturing lambdas made inside a `co_await` expression. Name each as a local first.
#pragma once

#include <boost/intrusive/list.hpp>
#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "foregate/gateway/io/frames.hpp"

namespace foregate {

/// Puts an object on one List, which it leaves when it is destroyed.
using ListHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <class T>
using List = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

namespace detail {

void report_lost_exception(const std::exception_ptr& error) noexcept;

/// It is on a list only when a loop owns its task.
struct PromiseBase : ListHook {
    struct FinalAwaiter : std::suspend_always {
        template <class Promise>
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> self) noexcept {
            if (!self.promise().is_linked()) return self.promise().continuation;
            report_lost_exception(self.promise().error);
            self.destroy();
            return std::noop_coroutine();
        }
    };

    // NOLINTNEXTLINE(misc-new-delete-overloads): the sized delete is its match
    static void* operator new(std::size_t size) { return allocate_frame(size); }
    static void operator delete(void* frame, std::size_t size) { free_frame(frame, size); }

    std::suspend_never initial_suspend() noexcept { return {}; }
    FinalAwaiter final_suspend() noexcept { return {}; }
    void unhandled_exception() noexcept { error = std::current_exception(); }

    std::coroutine_handle<> continuation = std::noop_coroutine();
    std::exception_ptr error;
};

template <class T>
struct Outcome : PromiseBase {
    void return_value(T result) { value.emplace(std::move(result)); }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a task that did not throw has returned
    T take() { return std::move(*value); }
    std::optional<T> value;
};

template <>
struct Outcome<void> : PromiseBase {
    void return_void() {}
    void take() {}
};

}  // namespace detail

template <class T = void>
class [[nodiscard]] Task {
public:
    struct promise_type : detail::Outcome<T> {  // NOLINT(readability-identifier-naming)
        Task get_return_object() { return Task(Handle::from_promise(*this)); }
    };
    using Handle = std::coroutine_handle<promise_type>;

    Task() = default;
    Task(Task&& other) noexcept : handle_(other.release()) {}
    Task& operator=(Task&& other) noexcept {
        const Task cancelled(std::exchange(handle_, other.release()));
        return *this;
    }
    ~Task() {
        if (handle_) handle_.destroy();
    }

    [[nodiscard]] bool done() const { return !handle_ || handle_.done(); }
    Handle release() { return std::exchange(handle_, nullptr); }

    [[nodiscard]] bool await_ready() const { return done(); }
    void await_suspend(std::coroutine_handle<> caller) const {
        handle_.promise().continuation = caller;
    }
    T await_resume() const {  // NOLINT(modernize-use-nodiscard)
        if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
        return handle_.promise().take();
    }

private:
    explicit Task(Handle handle) : handle_(handle) {}

    Handle handle_;
};

}  // namespace foregate
