#include "foregate/gateway/servlet/listener_queue.hpp"

#include <utility>

namespace foregate {

void ListenerQueue::push(std::shared_ptr<Executor> executor, std::function<void()> call) {
    const std::scoped_lock lock(mutex_);
    ++executor->promised;
    entries_.push_back({.executor = std::move(executor), .call = std::move(call)});
}

void ListenerQueue::set_held(bool held) {
    const std::scoped_lock lock(mutex_);
    held_ = held;
}

void ListenerQueue::deliver() {
    for (;;) {
        std::list<Entry> dropped;
        const std::scoped_lock lock(mutex_);
        if (held_ || running_ || entries_.empty()) return;
        Executor* executor = entries_.front().executor.get();
        running_ =
            executor->execute([self = shared_from_this(), executor] { self->run(executor); });
        if (running_) return;
        --executor->promised;
        dropped.splice(dropped.end(), entries_, entries_.begin());
    }
}

// A call that is pushed meanwhile waits for another turn, so no request keeps an executor.
void ListenerQueue::run(const Executor* executor) {
    std::unique_lock lock(mutex_);
    for (std::size_t due = entries_.size();
         due > 0 && !held_ && entries_.front().executor.get() == executor; --due) {
        std::function<void()> call = std::move(entries_.front().call);
        --entries_.front().executor->promised;
        entries_.pop_front();
        lock.unlock();
        std::exchange(call, nullptr)();
        lock.lock();
    }
    running_ = false;
    lock.unlock();
    deliver();
}

}  // namespace foregate
