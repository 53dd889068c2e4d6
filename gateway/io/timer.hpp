#pragma once

#include <boost/intrusive/set_hook.hpp>
#include <chrono>
#include <functional>

namespace foregate {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using Time = Clock::time_point;

inline constexpr Time never = Time::max();

/// The time `timeout` from now on this thread's loop. A timeout of 0 is off.
Time deadline_after(Duration timeout);

/// A deadline on this thread's loop, unless it is cancelled or destroyed first. Starting and
/// cancelling allocate nothing, and seldom make a system call.
class Alarm : public boost::intrusive::set_base_hook<
                  boost::intrusive::link_mode<boost::intrusive::auto_unlink>,
                  boost::intrusive::optimize_size<true>> {
public:
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;

    void expire_at(Time deadline);
    void cancel() { unlink(); }
    [[nodiscard]] bool running() const { return is_linked(); }
    [[nodiscard]] Time deadline() const { return deadline_; }

    friend bool operator<(const Alarm& a, const Alarm& b) { return a.deadline_ < b.deadline_; }

protected:
    explicit Alarm(Time deadline = never) : deadline_(deadline) {}
    ~Alarm() = default;

private:
    friend class Loop;

    virtual void on_expiry() = 0;

    Time deadline_;
};

/// An alarm that calls a function.
class Timer final : public Alarm {
public:
    explicit Timer(std::function<void()> function) : function_(std::move(function)) {}

private:
    void on_expiry() override { function_(); }

    std::function<void()> function_;
};

}  // namespace foregate
