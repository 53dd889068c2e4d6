#include "foregate/gateway/servlet/call.hpp"

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/servlet/shared_context.hpp"

namespace foregate {

Call::Call(std::shared_ptr<Channel> channel)
    : channel_(std::move(channel)), context_(std::move(channel_->context)) {}
Call::~Call() = default;

const Request& Call::request() const { return *channel_->request; }
std::shared_ptr<AsyncContext> Call::context() const { return context_; }

std::string Call::read() {
    if (!channel_->body) {
        if (!channel_->wait_for_input()) throw RequestOver("cannot read: the request has ended");
        return channel_->take_input();
    }
    std::string buffer;
    std::string bytes(channel_->body->read(body_read_, buffer));
    body_read_ += bytes.size();
    return bytes;
}

void Call::respond(ResponseHead head) {
    if (!head_) throw std::logic_error("cannot replace the head: the response has begun");
    status_ = head.status();
    head_ = std::move(head);
}

void Call::upgrade(std::string_view protocol, ResponseHead head) {
    head.switch_to(protocol, request());
    respond(std::move(head));
    write({});
    channel_->reopen_input();
}

bool Call::wants_output() const {
    return channel_->demand() == Channel::Demand::open && !is_dispatching_;
}

void Call::write(std::string_view bytes) {
    do {
        if (offer(bytes)) channel_->wait_until_taken();
        if (channel_->demand() >= Channel::Demand::client_left) {
            throw RequestOver("cannot write: the request has ended");
        }
    } while (!bytes.empty());
}

// A step at a time, so that a large body is not copied whole.
bool Call::offer(std::string_view& bytes) {
    const bool can_wait = !Loop::is_this_thread();
    const std::string_view step = bytes.substr(0, can_wait ? spool_memory : bytes.size());
    bytes.remove_prefix(step.size());
    is_dispatching_ = is_async() && status_ < 300 && !context_->admit(head_, step.size());
    if (!wants_output()) return false;
    written_ += step.size();
    bool is_full = false;
    channel_->tell([&](Channel::News& news) {
        if (head_) news.head = std::exchange(head_, std::nullopt);
        news.bytes += step;
        is_full = news.bytes.size() >= spool_memory;
    });
    return is_full && can_wait;
}

void Call::send_file(FileRange range) {
    channel_->tell([&](Channel::News& news) {
        if (head_) news.head = std::exchange(head_, std::nullopt);
        news.file = std::move(range);
    });
}

std::shared_ptr<AsyncContext> Call::start_async(Duration timeout) {
    if (is_async()) throw std::logic_error("start_async has already been called for this request");
    if (state_ == State::ended) throw std::logic_error("start_async came after the response's end");
    if (timeout < Duration::zero()) throw std::invalid_argument("the timeout must not be negative");
    if (!context_) context_ = std::make_shared<SharedContext>(*channel_);
    context_->start(channel_, timeout, head_ ? std::nullopt : std::optional(written_));
    state_ = State::async;
    return context_;
}

void Call::end_response(const std::exception_ptr& failure) {
    if (!is_async()) tell_end(failure, false);
}

void Call::finish(const std::exception_ptr& failure) {
    if (is_async()) {
        state_ = State::ended;
        if (body_read_ > 0)
            channel_->tell([&](Channel::News& news) { news.body_read = body_read_; });
        context_->on_return(std::exchange(head_, std::nullopt), !failure && status_ < 300, failure);
    } else {
        tell_end(failure, true);
    }
    context_.reset();
    channel_->body.reset();
}

void Call::tell_end(const std::exception_ptr& failure, bool is_last) {
    const bool is_news = std::exchange(state_, State::ended) != State::ended;
    channel_->tell([&](Channel::News& news) {
        news.is_last = is_last;
        if (!is_news) return;
        if (head_ && !failure) news.head = std::move(head_);
        news.failure = failure;
        news.ends = true;
    });
    head_.reset();
}

}  // namespace foregate
