#pragma once

#include <span>

#include "foregate/gateway/io/descriptor.hpp"
#include "foregate/gateway/io/file_range.hpp"

namespace foregate {

/// A client's byte stream. Connections reach their socket only through it.
class Transport {
public:
    explicit Transport(UniqueFd socket) : socket_(std::move(socket)) {}

    Condition::Wait readable() { return socket_.readable(); }
    Condition::Wait writable(Time deadline) { return socket_.writable(deadline); }
    /// Returns when the client resets the connection, whatever is still unread.
    Task<> wait_for_reset();

    [[nodiscard]] IoResult read(std::span<char> buffer) const;
    /// `more` says that further bytes follow at once, and may share a packet.
    [[nodiscard]] IoResult write(std::string_view bytes, bool more = false) const;
    /// Sends from the start of `range`. A size of 0 with no error means that the file has shrunk.
    [[nodiscard]] IoResult write(const FileRange& range) const;

    /// How much that was written the client has yet to take.
    [[nodiscard]] int unsent() const;
    void end_output() const;
    /// Makes the close a reset.
    void reset_on_close() const;

private:
    Descriptor socket_;
};

}  // namespace foregate
