#include "foregate/adapters/wsgi/call.hpp"

namespace foregate::wsgi {

void Mailbox::flush() {
    if (const std::scoped_lock lock(mutex_); calls_.empty() || std::exchange(woken_, true)) return;
    wake_();
}

bool Mailbox::collect() {
    {
        const std::scoped_lock lock(mutex_);
        collected_.swap(calls_);
        woken_ = false;
    }
    for (const std::shared_ptr<Call>& call : collected_) {
        call->has_news_ = true;
        call->news_arrived_.notify();
    }
    const bool found = !collected_.empty();
    collected_.clear();
    return found;
}

void Mailbox::set_watched(bool watched) {
    const std::scoped_lock lock(mutex_);
    watched_ = watched;
}

void Call::post(std::unique_lock<std::mutex>& lock) {
    if (!std::exchange(posted_, true)) mailbox_->calls_.push_back(shared_from_this());
    if (mailbox_->watched_) return;
    lock.unlock();
    mailbox_->flush();
}

void Call::wait_until_taken() {
    mailbox_->flush();
    std::unique_lock lock(mailbox_->mutex_);
    changed_.wait(lock, [this] { return !posted_ || demand_ == Demand::abandoned; });
}

std::optional<std::string> Call::read_input() {
    tell([](News& news) { news.wants_input = true; });
    mailbox_->flush();
    std::unique_lock lock(mailbox_->mutex_);
    changed_.wait(lock, [this] { return input_ || demand_ == Demand::abandoned; });
    return std::exchange(input_, std::nullopt);
}

Call::News Call::take_news() {
    has_news_ = false;
    const std::scoped_lock lock(mailbox_->mutex_);
    posted_ = false;
    // The handler ends with this, and a thread of the app's own may still be waiting for it.
    if (news_.thread_is_done) demand_ = Demand::abandoned;
    changed_.notify_all();
    return std::exchange(news_, {});
}

void Call::give_input(std::string_view bytes) {
    const std::scoped_lock lock(mailbox_->mutex_);
    input_ = bytes;
    changed_.notify_all();
}

void Call::set_demand(Demand demand) {
    const std::scoped_lock lock(mailbox_->mutex_);
    demand_ = std::max(demand_.load(), demand);
    changed_.notify_all();
}

}  // namespace foregate::wsgi
