// Work that is nearly always quick, as a look at a cached file is, but may block.
#pragma once

#include "foregate/gateway/io/loop.hpp"

namespace foregate {

/// Not a std::exception, so that it passes through the handlers for those.
struct WouldBlock {};

/// Within anywhere(): what follows may block.
inline void leave_loop() {
    if (Loop::is_this_thread()) throw WouldBlock();  // NOLINT(bugprone-std-exception-baseclass)
}

/// Runs `work` here. If that calls leave_loop(), runs it again from its start on the pool, where
/// it may outlive the task; so it owns what it uses.
template <std::invocable Work>
Task<std::invoke_result_t<Work>> anywhere(Work work) {
    try {
        co_return work();
    } catch (const WouldBlock&) {  // NOLINT(bugprone-empty-catch): a handler cannot co_await
    }
    const auto result = std::make_shared<std::invoke_result_t<Work>>();
    std::function<void()> again = [result, work] { *result = work(); };
    co_await Loop::current().run_blocking(std::move(again));
    co_return std::move(*result);
}

}  // namespace foregate
