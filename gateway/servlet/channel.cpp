#include "foregate/gateway/servlet/channel.hpp"

#include "foregate/gateway/io/loop.hpp"

namespace foregate {

// A servlet on the loop returns straight to the relay, so its first news needs no mail.
Channel::Channel(std::weak_ptr<Servlet> servlet, ThreadPool* threads,
                 std::shared_ptr<const Request> head, std::shared_ptr<const Body> spooled)
    : request(std::move(head)), body(std::move(spooled)),
      executor(threads != nullptr ? static_cast<Executor&>(*threads) : *Mailbox::current()),
      route(Loop::current().activity()), servlet_(std::move(servlet)), mailbox_(Mailbox::current()),
      has_news_(threads == nullptr), posted_(threads == nullptr),
      inflow_(request->has_body ? Inflow::idle : Inflow::ended) {}

void Channel::run() {
    if (const std::shared_ptr<Servlet> servlet = servlet_.lock())
        servlet->serve(shared_from_this());
}

void Channel::post(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(posted_, true)) return;
    mailbox_->channels_.push_back(shared_from_this());
    // A loop has no moment at which it runs out of work, and would flush.
    if (mailbox_->watched_ && !Loop::is_this_thread()) return;
    lock.unlock();
    mailbox_->flush();
}

void Channel::interrupt(std::exception_ptr failure) {
    mailbox_->execute([self = shared_from_this(), failure = std::move(failure)] {
        self->interruption_ = failure;
        if (self->alarm_ != nullptr) self->alarm_->expire_at(Clock::now());
    });
}

void Channel::wait_until_taken() {
    mailbox_->flush();
    std::unique_lock lock(mailbox_->mutex_);
    changed_.wait(
        lock, [this] { return news_.bytes.size() < spool_memory || demand_ == Demand::abandoned; });
}

Channel::Input Channel::poll_input() {
    std::unique_lock lock(mailbox_->mutex_);
    if (!input_.empty()) return Input::ready;
    if (inflow_ == Inflow::ended) return Input::ended;
    if (std::exchange(inflow_, Inflow::asked) == Inflow::idle && demand_ != Demand::abandoned) {
        news_.wants_input = true;
        post(lock);
    }
    return Input::awaited;
}

bool Channel::wait_for_input() {
    while (poll_input() == Input::awaited) {
        if (Loop::is_this_thread()) {
            throw std::logic_error("a read would block an event loop; use a read listener");
        }
        mailbox_->flush();
        std::unique_lock lock(mailbox_->mutex_);
        if (demand_ == Demand::abandoned) return false;
        changed_.wait(lock,
                      [this] { return inflow_ != Inflow::asked || demand_ == Demand::abandoned; });
    }
    return true;
}

std::string Channel::take_input(std::size_t most) {
    const std::scoped_lock lock(mailbox_->mutex_);
    if (input_taken_ == 0 && most >= input_.size()) return std::exchange(input_, {});
    std::string bytes = input_.substr(input_taken_, most);
    input_taken_ += bytes.size();
    if (input_taken_ == input_.size()) {
        std::string().swap(input_);
        input_taken_ = 0;
    }
    return bytes;
}

void Channel::return_input(std::string_view bytes) {
    const std::scoped_lock lock(mailbox_->mutex_);
    input_.insert(input_taken_, bytes);
}

void Channel::reopen_input() {
    const std::scoped_lock lock(mailbox_->mutex_);
    inflow_ = Inflow::idle;
}

void Channel::announce_news() {
    has_news_ = true;
    arrived_.notify();
}

Channel::News Channel::take_news() {
    has_news_ = false;
    const std::scoped_lock lock(mailbox_->mutex_);
    posted_ = false;
    // The relay ends with this, and a thread of the app's own may still be waiting for it.
    if (news_.is_last) demand_ = Demand::abandoned;
    changed_.notify_all();
    return std::exchange(news_, {});
}

void Channel::give_input(std::string_view bytes) {
    const std::scoped_lock lock(mailbox_->mutex_);
    input_ += bytes;
    inflow_ = bytes.empty() ? Inflow::ended : Inflow::idle;
    changed_.notify_all();
}

void Channel::set_demand(Demand demand) {
    const std::scoped_lock lock(mailbox_->mutex_);
    demand_ = std::max(demand_.load(), demand);
    changed_.notify_all();
}

}  // namespace foregate
