#include "foregate/gateway/servlet/context_input.hpp"

#include "foregate/gateway/servlet/shared_context.hpp"

namespace foregate {

ContextInput::Status ContextInput::poll(const Cycle& cycle) {
    const Status status = cycle.channel->poll_input();
    reached_end_ = status == Status::ended;
    return status;
}

// Until the handler returns, the body is its own to read.
ContextInput::Status ContextInput::status_of(const Cycle& cycle) {
    return cycle.state == Cycle::State::starting ? Status::awaited : poll(cycle);
}

void ContextInput::set_listener(AsyncContext::ReadListener listener,
                                std::shared_ptr<Executor> executor) {
    const SharedContext::Change change(context_);
    Cycle* cycle = context_.cycle_.get();
    if (cycle == nullptr) return;
    if (cycle->reader) throw std::logic_error("the request already has a read listener");
    cycle->reader = std::make_unique<Cycle::Watcher<AsyncContext::ReadListener>>(
        std::move(listener), executor ? std::move(executor) : context_.executor_);
    cycle->reader->readiness.ask(false);  // The first data is announced too.
    prompt();
}

bool ContextInput::is_ready() {
    const SharedContext::Change change(context_);
    Cycle* cycle = context_.cycle_.get();
    if (cycle == nullptr) return false;
    const bool possible = status_of(*cycle) == Status::ready;
    return cycle->reader ? cycle->reader->readiness.ask(possible) : possible;
}

bool ContextInput::is_finished() {
    const SharedContext::Change change(context_);
    // The end of the request is not that of its body, or a cut upload would pass for whole.
    return context_.cycle_ ? status_of(*context_.cycle_) == Status::ended : reached_end_;
}

bool ContextInput::has_listener() const {
    const SharedContext::Change change(context_);
    return context_.cycle_ && context_.cycle_->reader;
}

// It gives nothing if there is a wait to come.
std::optional<std::string> ContextInput::try_read(std::size_t most) {
    const SharedContext::Change change(context_);
    Cycle& cycle = context_.open_cycle("read");
    const Status status = cycle.reader ? status_of(cycle) : poll(cycle);
    if (status == Status::ended) return "";
    if (cycle.reader && !cycle.reader->readiness.ask(status == Status::ready)) {
        throw std::logic_error("cannot read while input.is_ready() is false; wait for "
                               "on_data_available");
    }
    if (status == Status::awaited) return std::nullopt;
    std::string bytes = cycle.channel->take_input(most);
    prompt();
    return bytes;
}

std::string ContextInput::read(std::size_t most) {
    for (;;) {
        if (std::optional<std::string> bytes = try_read(most)) return std::move(*bytes);
        std::shared_ptr<Channel> channel;
        {
            const SharedContext::Change change(context_);
            channel = context_.open_cycle("read").channel;
        }
        if (!channel->wait_for_input()) throw RequestOver("cannot read: the request has ended");
    }
}

void ContextInput::prompt() {
    const std::shared_ptr<Cycle>& cycle = context_.cycle_;
    if (!cycle || !cycle->reader || cycle->all_data_read) return;
    const Status status = status_of(*cycle);
    if (status == Status::ended || cycle->reader->readiness.owes_call(status == Status::ready)) {
        context_.enqueue(cycle->reader->executor, [this, cycle] { call_listener(cycle); });
    }
}

void ContextInput::call_listener(const std::shared_ptr<Cycle>& cycle) {
    const AsyncContext::Callback* due = nullptr;
    {
        const SharedContext::Change change(context_);
        if (cycle != context_.cycle_) return;
        const Status status = status_of(*cycle);
        if (cycle->reader->readiness.take_call(status == Status::ready)) {
            due = &cycle->reader->callbacks.on_data_available;
        } else if (status == Status::ended && !std::exchange(cycle->all_data_read, true)) {
            due = &cycle->reader->callbacks.on_all_data_read;
        }
    }
    if (due != nullptr) context_.call_or_fail(*due);
}

}  // namespace foregate
