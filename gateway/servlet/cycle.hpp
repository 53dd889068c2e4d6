#pragma once

#include "foregate/gateway/servlet/async_context.hpp"
#include "foregate/gateway/servlet/channel.hpp"
#include "foregate/gateway/servlet/readiness.hpp"

namespace foregate {

/// What a SharedContext holds from one start_async until the response ends or is dispatched. That
/// context's lock guards it.
struct Cycle {
    enum class State : std::uint8_t { starting, parked, timed_out };

    /// With neither field, it is to complete.
    struct Verdict {
        std::string dispatch;
        std::exception_ptr failure;
    };

    /// A read or write listener. It never changes, so it is called without the lock.
    template <class Callbacks>
    struct Watcher {
        Callbacks callbacks;
        std::shared_ptr<Executor> executor;
        Readiness readiness;
    };

    /// The head that is to go, if it has yet to.
    std::optional<ResponseHead> take_head() {
        std::optional<ResponseHead> taken = std::exchange(head, std::nullopt);
        if (taken && replacement) taken = std::move(*std::exchange(replacement, nullptr));
        return taken;
    }

    std::shared_ptr<Channel> channel;
    Duration timeout{};
    State state = State::starting;
    std::optional<Verdict> verdict;  // It waits here for the handler to return,
    std::string early;               // as writes do.

    std::optional<ResponseHead> head;  // The handler's.
    std::unique_ptr<ResponseHead> replacement;
    std::optional<std::uint64_t> written;  // From the first write on.

    std::unique_ptr<Watcher<AsyncContext::Callback>> writer;
    std::unique_ptr<Watcher<AsyncContext::ReadListener>> reader;
    bool all_data_read = false;
};

}  // namespace foregate
