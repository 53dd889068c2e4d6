#pragma once

#include "foregate/adapters/cgi/relay.hpp"
#include "foregate/gateway/io/descriptor.hpp"

namespace foregate {

/// Sends one request to a worker, beside the task that reads the answer: a worker may write before
/// it reads, or never read.
class Sender {
public:
    /// Appends bytes of the body to what is to be sent, in the protocol's framing.
    using Frame = void (*)(std::string& out, std::string_view bytes);

    /// Starts to send `opening`; then `body`, or the exchange's own if it streams; then `closing`.
    Sender(Exchange& exchange, Descriptor& connection, const std::string& worker_name,
           std::string opening, const Body* body, Frame frame, std::string closing)
        : exchange_(exchange), connection_(connection), worker_name_(worker_name),
          task_(send(std::move(opening), body, frame, std::move(closing))) {}

    [[nodiscard]] bool sent_nothing() const { return bytes_sent_ == 0; }
    [[nodiscard]] bool sent_all() const { return sent_all_; }

private:
    Task<> send(std::string out, const Body* body, Frame frame, std::string closing);
    Task<bool> flush(std::string& out);

    Exchange& exchange_;
    Descriptor& connection_;
    const std::string& worker_name_;
    std::uint64_t bytes_sent_ = 0;
    bool sent_all_ = false;
    Task<> task_;
};

}  // namespace foregate
