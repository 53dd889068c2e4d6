#include "foregate/gateway/io/condition.hpp"

#include "foregate/gateway/io/loop.hpp"

namespace foregate {

void Condition::Wait::on_expiry() {
    condition_ = nullptr;
    Waiter::unlink();
    Loop::current().ready_.push_back(*this);
}

void Condition::Wait::await_suspend(std::coroutine_handle<> waiting) {
    task = waiting;
    activity = Loop::current().activity();
    condition_->waiters_.push_back(*this);
    if (deadline() != never) expire_at(deadline());
}

void Condition::wake_all() {
    List<Waiter>& ready = Loop::current().ready_;
    ready.splice(ready.end(), waiters_);
}

Task<> sleep_for(Duration duration) {
    Condition nothing;
    co_await nothing.wait(Loop::current().now() + duration);
}

}  // namespace foregate
