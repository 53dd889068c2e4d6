#pragma once

#include "foregate/adapters/cgi/relay.hpp"
#include "foregate/gateway/io/descriptor.hpp"
#include "foregate/protocols/fastcgi/record.hpp"

namespace foregate::fastcgi {

/// One attempt at a request, on one connection. It sends and receives side by side, because a
/// worker may write before it reads, or never read.
class Conversation {
public:
    /// Starts to send `opening` and then stdin: `body`, or the exchange's own if it streams.
    Conversation(Exchange& exchange, Descriptor& connection, const std::string& worker_name,
                 std::string opening, const Body* body);

    /// Relays the response. Gives false if the connection ended before any of it.
    /// Throws BadResponse.
    Task<bool> receive();

    /// Whether the worker has said anything.
    [[nodiscard]] bool answered() const { return answered_; }
    [[nodiscard]] bool sent_nothing() const { return bytes_sent_ == 0; }
    /// Whether all of the request was sent, and nothing came after END_REQUEST.
    [[nodiscard]] bool ended_cleanly() const { return sent_all_ && received_all_; }

private:
    Task<> send(std::string records, const Body* body);
    Task<bool> flush(std::string& records);

    Exchange& exchange_;
    Descriptor& connection_;
    const std::string& worker_name_;
    std::uint64_t bytes_sent_ = 0;
    bool sent_all_ = false;
    bool answered_ = false;
    bool received_all_ = false;
    Task<> sender_;
};

}  // namespace foregate::fastcgi
