// How news from other threads reaches a loop.
//
// Waking a loop for each response would cost more than the response. So a thread only leaves its
// news here, and wakes the loop when it runs out of work. In case its next job is slow, the loop
// also looks by itself each millisecond, for as long as it finds something.
#pragma once

#include <mutex>
#include <vector>

#include "foregate/gateway/io/executor.hpp"

namespace foregate {

class Channel;

class Mailbox final : public Executor {
public:
    /// The one of this thread's loop.
    static const std::shared_ptr<Mailbox>& current();
    /// On the loop: news is expected, so begin to look for it.
    static void watch();

    /// Wakes the loop if news is waiting.
    void flush();
    /// Work that is left when the loop ends still runs.
    bool execute(std::function<void()> work) override;

private:
    friend class Channel;
    class Clerk;

    static Clerk& clerk();
    bool collect();
    void set_watched(bool watched);
    void close();

    std::function<void()> wake_;
    std::vector<std::shared_ptr<Channel>> collected_;  // The loop's. It is kept for its capacity.

    std::mutex mutex_;  // It also guards what each Channel shares.
    std::vector<std::shared_ptr<Channel>> channels_;
    std::vector<std::function<void()>> work_;
    bool watched_ = false;
    bool woken_ = false;
    bool closed_ = false;
};

}  // namespace foregate
