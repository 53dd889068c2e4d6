#pragma once

#include <atomic>
#include <optional>

#include "foregate/gateway/io/timer.hpp"

namespace foregate {

/// A request's place in a queue that other threads serve. Of take() and withdraw() the first
/// wins, so a request that was refused never runs.
class Ticket {
public:
    [[nodiscard]] bool take(Time now) { return settle(now); }
    /// False if it has been taken.
    bool withdraw() { return settle(withdrawn) || is_withdrawn(); }

    [[nodiscard]] bool is_withdrawn() const { return state_.load() == withdrawn; }
    [[nodiscard]] std::optional<Time> taken_at() const {
        const Time state = state_;
        if (state == waiting || state == withdrawn) return std::nullopt;
        return state;
    }

private:
    static constexpr Time waiting = Time::min();
    static constexpr Time withdrawn = Time::max();

    bool settle(Time outcome) {
        Time expected = waiting;
        return state_.compare_exchange_strong(expected, outcome);
    }

    std::atomic<Time> state_ = waiting;
};

}  // namespace foregate
