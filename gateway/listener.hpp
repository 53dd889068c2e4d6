#pragma once

#include <string>
#include <vector>

#include "foregate/gateway/io/address.hpp"
#include "foregate/gateway/io/unique_fd.hpp"
#include "foregate/gateway/settings.hpp"

namespace foregate {

/// The sockets that `bind` names. It removes the socket files that it made.
class Listeners {
public:
    /// Reads the settings, and binds nothing. Throws SettingError.
    explicit Listeners(const ServerSettings& settings);
    Listeners(const Listeners&) = delete;
    Listeners& operator=(const Listeners&) = delete;
    ~Listeners();

    /// Whether another machine could connect.
    [[nodiscard]] bool face_network() const;
    /// Throws std::runtime_error.
    void bind();
    /// Once they are bound: `http://HOST:PORT` or `unix:PATH` for each.
    [[nodiscard]] std::vector<std::string> urls() const;
    /// Gives this process's copies of the sockets away. They do not block.
    std::vector<UniqueFd> take_sockets() { return std::exchange(sockets_, {}); }

private:
    struct Place {
        SocketAddress address;
        int inherited = -1;
        std::string path;  // Of a Unix socket.
        ino_t inode = 0;   // Of the file that we made there.
    };

    static Place read_place(const std::string& text);
    UniqueFd open(Place& place) const;

    std::vector<Place> places_;
    std::vector<UniqueFd> sockets_;
    mode_t socket_mode_ = 0;
};

/// A blocking socket that listens at `address`. Throws std::system_error.
UniqueFd listen_at(const SocketAddress& address, bool ipv6_only = false);

}  // namespace foregate
