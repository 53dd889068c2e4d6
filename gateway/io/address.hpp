#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "foregate/protocols/http/request.hpp"

namespace foregate {

/// An address in the form that the kernel takes.
struct SocketAddress {
    static SocketAddress local_of(int socket);

    [[nodiscard]] sockaddr* data() { return reinterpret_cast<sockaddr*>(&storage); }
    [[nodiscard]] const sockaddr* data() const {
        return reinterpret_cast<const sockaddr*>(&storage);
    }
    [[nodiscard]] int family() const { return storage.ss_family; }
    [[nodiscard]] Endpoint endpoint() const;
    /// Whether only this machine can reach it.
    [[nodiscard]] bool is_local() const;
    /// `HOST:PORT`, `[HOST]:PORT` or `unix:PATH`.
    [[nodiscard]] std::string text() const;

    sockaddr_storage storage{};
    socklen_t size = sizeof storage;
};

/// An address as users write it: `HOST:PORT`, `:PORT`, `[HOST]:PORT` or `unix:PATH`.
class Address {
public:
    /// Throws std::invalid_argument.
    explicit Address(std::string_view text);

    /// Gives at least one address, or throws std::runtime_error. It can block if is_name().
    [[nodiscard]] std::vector<SocketAddress> resolve() const;
    [[nodiscard]] bool is_name() const;
    [[nodiscard]] const std::string& text() const { return text_; }
    /// Empty unless it is a Unix socket.
    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string text_;
    std::string path_;
    std::string host_;
    std::string port_;
};

}  // namespace foregate
