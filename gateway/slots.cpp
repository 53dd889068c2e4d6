#include "foregate/gateway/slots.hpp"

#include <algorithm>
#include <csignal>

#include "foregate/gateway/io/descriptor.hpp"
#include "foregate/gateway/io/loop.hpp"

namespace foregate {
namespace {

using namespace std::chrono_literals;

// Nobody rings for the slots of a worker that has died, so waiters also look by themselves.
constexpr Duration recheck_interval = 250ms;

}  // namespace

/// One loop's part of a queue.
struct Queue::Line {
    struct Place : ListHook {
        explicit Place(Line& joined) : line(joined) {
            if (line.places.empty()) ++line.queue.waiting_lines_[0];
            line.places.push_back(*this);
        }
        Place(const Place&) = delete;
        Place& operator=(const Place&) = delete;
        ~Place() {
            unlink();
            if (line.places.empty()) --line.queue.waiting_lines_[0];
            line.wake_first();
        }

        Line& line;
        Condition turn;
    };

    explicit Line(Queue& whole) : queue(whole), listener(listen()) {}

    void wake_first() {
        if (!places.empty()) places.front().turn.notify();
    }

    Task<> listen() {
        Descriptor bell(duplicate(queue.bell_.fd()));
        for (;;) {
            // A loop with nobody waiting must leave the rings to the others.
            while (places.empty()) co_await joined.wait();
            co_await bell.readable(Loop::current().now() + recheck_interval);
            if (!places.empty()) queue.bell_.answer();
            wake_first();
        }
    }

    Queue& queue;
    List<Place> places;
    Condition joined;
    Task<> listener;
};

Task<> Queue::wait_until(std::function<bool()> admit) {
    Line& line = Loop::current().local<Line>(this, *this);
    if (waiting_lines_[0] == 0 && admit()) co_return;

    // Taking a place before asking means that a slot freed in between still rings.
    Line::Place place(line);
    line.joined.notify();
    while (&line.places.front() != &place || !admit()) co_await place.turn.wait();
}

void Queue::on_slot_freed() {
    const unsigned waiting = waiting_lines_[0];
    if (waiting == 0) return;
    Line& line = Loop::current().local<Line>(this, *this);
    if (waiting == 1 && !line.places.empty()) {
        line.wake_first();
    } else {
        bell_.ring();  // Every waiting loop hears it, so a busy one cannot keep the slot.
    }
}

void Slots::Release::operator()(std::atomic<pid_t>* holder) const {
    *holder = 0;
    queue->on_slot_freed();
}

Slots::Slot Slots::try_take() {
    thread_local const pid_t self = ::getpid();  // No loop's thread survives a fork.
    for (std::atomic<pid_t>& holder : holders_) {
        pid_t free = 0;
        if (holder == 0 && holder.compare_exchange_strong(free, self)) return {&holder, {&queue_}};
    }
    reclaim_from_dead_workers();
    return {nullptr, {&queue_}};
}

unsigned Slots::held() const {
    return static_cast<unsigned>(
        std::ranges::count_if(holders_, [](const auto& holder) { return holder != 0; }));
}

void Slots::reclaim_from_dead_workers() {
    const Time now = Loop::current().now();
    if (now < next_reclaim_.load()) return;
    next_reclaim_ = now + recheck_interval;
    for (std::atomic<pid_t>& holder : holders_) {
        pid_t worker = holder;
        if (worker != 0 && ::kill(worker, 0) != 0 && holder.compare_exchange_strong(worker, 0)) {
            queue_.on_slot_freed();
        }
    }
}

}  // namespace foregate
