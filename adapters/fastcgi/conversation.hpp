#pragma once

#include "foregate/adapters/upstream/sender.hpp"
#include "foregate/protocols/fastcgi/record.hpp"

namespace foregate::fastcgi {

/// One attempt at a request, on one connection.
class Conversation {
public:
    /// Starts to send `opening`; stdin, which is `body`, or the exchange's own if it streams; and
    /// then `probe`, which may be empty.
    Conversation(Exchange& exchange, Descriptor& connection, const std::string& worker_name,
                 std::string opening, const Body* body, const std::string& probe);

    /// Relays the response. Gives false if the connection ended before any of it.
    /// Throws BadResponse.
    Task<bool> receive();

    /// Whether the worker has said anything about the request.
    [[nodiscard]] bool answered() const { return answered_; }
    [[nodiscard]] bool sent_nothing() const { return sender_.sent_nothing(); }
    [[nodiscard]] bool sent_all() const { return sender_.sent_all(); }
    /// Whether a probe was sent, and END_REQUEST came before any answer to it.
    [[nodiscard]] bool has_probe() const { return has_probe_; }
    /// What came after END_REQUEST.
    std::string take_surplus() { return std::move(received_); }

private:
    Exchange& exchange_;
    Descriptor& connection_;
    const std::string& worker_name_;
    bool answered_ = false;
    bool has_probe_;
    std::string received_;
    Sender sender_;
};

}  // namespace foregate::fastcgi
