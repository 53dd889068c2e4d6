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

/// Calls a function on this thread's loop, unless it is cancelled or destroyed first. Starting
/// and cancelling allocate nothing, and seldom make a system call.
class Timer : public boost::intrusive::set_base_hook<
                  boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
public:
    explicit Timer(std::function<void()> on_expiry) : on_expiry_(std::move(on_expiry)) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;

    void expire_at(Time deadline);
    void cancel() { unlink(); }
    [[nodiscard]] bool running() const { return is_linked(); }

    friend bool operator<(const Timer& a, const Timer& b) { return a.deadline_ < b.deadline_; }

private:
    friend class Loop;

    Time deadline_;
    std::function<void()> on_expiry_;
};

}  // namespace foregate
