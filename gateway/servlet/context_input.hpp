#pragma once

#include "foregate/gateway/servlet/cycle.hpp"

namespace foregate {

/// The input of a SharedContext, whose lock it uses.
class ContextInput final : public AsyncContext::Input {
public:
    explicit ContextInput(SharedContext& context) : context_(context) {}

    bool is_ready() override;
    bool is_finished() override;
    std::string read(std::size_t most) override;
    using Input::read;

    void set_listener(AsyncContext::ReadListener listener, std::shared_ptr<Executor> executor);
    /// Whether read() never waits.
    [[nodiscard]] bool has_listener() const;
    /// With the lock: queues the call that the listener is owed, if any.
    void prompt();

private:
    using Status = Channel::Input;

    Status poll(const Cycle& cycle);
    Status status_of(const Cycle& cycle);
    std::optional<std::string> try_read(std::size_t most);
    void call_listener(const std::shared_ptr<Cycle>& cycle);

    SharedContext& context_;
    bool reached_end_ = false;
};

}  // namespace foregate
