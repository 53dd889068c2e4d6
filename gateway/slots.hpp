// A limit on how many requests a backend has at once, over all loops and workers, and the queue
// of those that wait for it. Both are made before the workers are forked.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <memory>

#include "foregate/gateway/io/pipe.hpp"
#include "foregate/gateway/io/shared_memory.hpp"
#include "foregate/gateway/io/task.hpp"
#include "foregate/gateway/io/timer.hpp"

namespace foregate {

/// Requests that wait for a slot: first come, first served on each loop. Their deadline is the
/// exchange's, which cancels the wait.
class Queue {
public:
    /// Waits until `admit` returns true. It is asked when this request is first in line, and
    /// again whenever a slot may have come free.
    Task<> wait_until(std::function<bool()> admit);
    void on_slot_freed();

private:
    struct Line;

    Bell bell_;
    SharedMemory<std::atomic<unsigned>> waiting_lines_{1};
};

class Slots {
    struct Release {
        void operator()(std::atomic<pid_t>* holder) const;
        Queue* queue;
    };

public:
    /// Held for as long as the backend is busy with a request.
    using Slot = std::unique_ptr<std::atomic<pid_t>, Release>;

    Slots(Queue& queue, unsigned count) : queue_(queue), holders_(count) {}

    /// Null if all are held.
    Slot try_take();
    [[nodiscard]] unsigned held() const;

private:
    void reclaim_from_dead_workers();

    Queue& queue_;
    SharedMemory<std::atomic<pid_t>> holders_;  // 0 when free.
    std::atomic<Time> next_reclaim_;
};

}  // namespace foregate
