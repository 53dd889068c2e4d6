#pragma once

#include "foregate/adapters/cgi/relay.hpp"
#include "foregate/gateway/io/descriptor.hpp"
#include "foregate/protocols/fastcgi/record.hpp"

namespace foregate::fastcgi {

/// One attempt at a request, on one connection. It sends and receives side by side, because a
/// worker may write before it reads, or never read.
class Conversation {
public:
    /// Starts to send `opening`; stdin, which is `body`, or the exchange's own if it streams; and
    /// then `probe`, which may be empty.
    Conversation(Exchange& exchange, Descriptor& connection, const std::string& worker_name,
                 std::string opening, const Body* body, std::string probe);

    /// Relays the response. Gives false if the connection ended before any of it.
    /// Throws BadResponse.
    Task<bool> receive();

    /// Whether the worker has said anything about the request.
    [[nodiscard]] bool answered() const { return answered_; }
    [[nodiscard]] bool sent_nothing() const { return bytes_sent_ == 0; }
    [[nodiscard]] bool sent_all() const { return sent_all_; }
    /// Whether a probe was sent, and END_REQUEST came before any answer to it.
    [[nodiscard]] bool has_probe() const { return has_probe_; }
    /// What came after END_REQUEST.
    std::string take_surplus() { return std::move(received_); }

private:
    Task<> send(std::string records, const Body* body, std::string probe);
    Task<bool> flush(std::string& records);

    Exchange& exchange_;
    Descriptor& connection_;
    const std::string& worker_name_;
    std::uint64_t bytes_sent_ = 0;
    bool sent_all_ = false;
    bool answered_ = false;
    bool has_probe_;
    std::string received_;
    Task<> sender_;
};

}  // namespace foregate::fastcgi
