#pragma once

#include <cstdint>

namespace foregate {

/// When a read or write listener is owed a call (Servlet 3.1 §3.7, §5.3): once unprompted, and
/// then once for each refusal. Each method is told whether I/O is possible now.
class Readiness {
public:
    /// The answer to is_ready(). It stays false until the call, so that a listener finds what it
    /// was called for.
    bool ask(bool possible) {
        if (!possible) state_ = State::refused;
        return state_ != State::refused;
    }
    [[nodiscard]] bool owes_call(bool possible) const { return possible && state_ != State::idle; }
    /// Whether to make the call, which is then no longer owed.
    bool take_call(bool possible) {
        if (!owes_call(possible)) return false;
        state_ = State::idle;
        return true;
    }

private:
    enum class State : std::uint8_t { unprompted, idle, refused };

    State state_ = State::unprompted;
};

}  // namespace foregate
