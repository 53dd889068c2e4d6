#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "foregate/gateway/io/condition.hpp"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace foregate {

/// An event loop: one Asio io_context on one thread, and the tasks and timers that live there.
/// Only Loop::Remote, stop(), activity() and busy_since() may be used from another thread.
class Loop {
public:
    /// Reaches a loop from any thread, and does nothing once the loop has ended.
    class Remote {
    public:
        void post(std::function<void()> work) const;

    private:
        friend class Loop;
        std::weak_ptr<boost::asio::io_context> context_;
    };

    /// Keeps the loop running after finish().
    class Hold {
    public:
        Hold() : loop_(current()) { ++loop_.holds_; }
        Hold(const Hold&) = delete;
        Hold& operator=(const Hold&) = delete;
        ~Hold() { loop_.release_hold(); }

    private:
        Loop& loop_;
    };

    Loop();
    Loop(const Loop&) = delete;
    Loop& operator=(const Loop&) = delete;
    ~Loop();

    /// The loop that is running on this thread.
    static Loop& current() { return *running; }
    static bool is_this_thread() { return running != nullptr; }
    /// The kernel's interface that this build waits on: epoll or io_uring.
    static std::string_view backend();
    /// Throws, and names the mend, if the kernel refuses that interface.
    static void check_backend();

    /// Runs until stop(), then cancels the tasks that remain. Call it once.
    void run();
    void stop();
    /// Stops when no Hold is left.
    void finish() { release_hold(); }

    /// Takes over a task that nobody awaits.
    void adopt(Task<> task);
    /// Resumes after every event of the present poll has been handled, and of one more.
    Condition::Wait yield();
    /// Runs `work` on a small pool of threads. It may outlive the task that awaits it.
    Task<> run_blocking(std::function<void()> work);
    /// The same for work that nobody awaits, and that must not throw.
    void run_aside(std::function<void()> work);

    /// This loop's instance of `T` for `owner`, made on first use and destroyed after the tasks.
    template <class T>
    T& local(const void* owner, auto&&... arguments) {
        for (const auto& [key, instance] : locals_) {
            if (key == owner) return *static_cast<T*>(instance.get());
        }
        auto instance = std::make_shared<T>(std::forward<decltype(arguments)>(arguments)...);
        locals_.emplace_back(owner, instance);
        return *instance;
    }

    /// The time at which the present event began.
    [[nodiscard]] Time now() const { return now_; }
    /// Space to read into. Its contents last until the caller suspends.
    [[nodiscard]] std::span<char> scratch() { return scratch_; }
    [[nodiscard]] Remote remote() const;
    [[nodiscard]] boost::asio::io_context& context() const;

    /// What the running task works for, such as a route, or null. A task keeps it across its
    /// waits, and passes it on to those that it starts. The text must outlive the loop.
    [[nodiscard]] const char* activity() const { return activity_.load(std::memory_order_relaxed); }
    void set_activity(const char* name) { activity_.store(name, std::memory_order_relaxed); }
    /// When the present event began, or `never` while the loop waits.
    [[nodiscard]] Time busy_since() const { return busy_since_.load(std::memory_order_relaxed); }

    /// Every Asio completion handler goes through here, so that the tasks it wakes are resumed.
    void handle_event(auto&& event) {
        now_ = Clock::now();
        busy_since_.store(now_, std::memory_order_relaxed);
        event();
        resume_ready_tasks();
        busy_since_.store(never, std::memory_order_relaxed);
    }

private:
    friend class Condition;
    friend class Alarm;
    struct State;

    void resume_ready_tasks();
    void cancel_tasks();
    void release_hold();
    void add_timer(Alarm& timer);
    void wake_at(Time deadline);
    void expire_timers();

    static inline constinit thread_local Loop* running = nullptr;

    std::unique_ptr<State> state_;
    List<Waiter> ready_;
    List<detail::PromiseBase> adopted_;
    std::vector<std::pair<const void*, std::shared_ptr<void>>> locals_;
    std::vector<char> scratch_;
    Condition yielded_;
    bool yield_posted_ = false;
    std::size_t holds_ = 1;  // The one that finish() releases.
    Time now_ = Clock::now();
    std::atomic<Time> busy_since_ = never;
    std::atomic<const char*> activity_ = nullptr;
};

}  // namespace foregate
