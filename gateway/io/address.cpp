#include "foregate/gateway/io/address.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/un.h>

#include <array>
#include <cstring>
#include <memory>

#include "foregate/gateway/io/unique_fd.hpp"
#include "foregate/protocols/ascii.hpp"

namespace foregate {

SocketAddress SocketAddress::local_of(int socket) {
    SocketAddress address;
    checked(::getsockname(socket, address.data(), &address.size), "reading a socket's address");
    return address;
}

Endpoint SocketAddress::endpoint() const {
    std::array<char, INET6_ADDRSTRLEN> text{};
    std::uint16_t port = 0;
    if (family() == AF_INET) {
        const auto& ip = reinterpret_cast<const sockaddr_in&>(storage);
        ::inet_ntop(AF_INET, &ip.sin_addr, text.data(), text.size());
        port = ntohs(ip.sin_port);
    } else if (family() == AF_INET6) {
        const auto& ip = reinterpret_cast<const sockaddr_in6&>(storage);
        if (IN6_IS_ADDR_V4MAPPED(&ip.sin6_addr)) {
            ::inet_ntop(AF_INET, &ip.sin6_addr.s6_addr[12], text.data(), text.size());
        } else {
            ::inet_ntop(AF_INET6, &ip.sin6_addr, text.data(), text.size());
        }
        port = ntohs(ip.sin6_port);
    }
    return {.address = text.data(), .port = port};
}

bool SocketAddress::is_local() const {
    const auto [ip, port] = endpoint();
    return family() == AF_UNIX || ip.starts_with("127.") || ip == "::1";
}

std::string SocketAddress::text() const {
    if (family() == AF_UNIX) {
        const auto& path = reinterpret_cast<const sockaddr_un&>(storage).sun_path;
        return "unix:" + std::string(path, ::strnlen(path, sizeof path));
    }
    const auto [ip, port] = endpoint();
    if (ip.find(':') == std::string::npos) return ascii::concat(ip, ":", port);
    return ascii::concat("[", ip, "]:", port);
}

Address::Address(std::string_view text) : text_(text) {
    if (text.starts_with("unix:")) {
        path_ = text.substr(5);
        if (path_.empty() || path_.size() >= sizeof(sockaddr_un::sun_path)) {
            throw std::invalid_argument("\"" + text_ + "\": a socket's path takes 1 to 107 bytes");
        }
        return;
    }
    const std::string authority = text.starts_with(':') ? "0.0.0.0" + text_ : text_;
    const std::size_t colon = authority.rfind(':');
    if (!is_authority(authority) || colon == std::string::npos ||
        !ascii::is_digit(authority.back())) {
        throw std::invalid_argument(
            "\"" + text_ + "\" is not an address; write HOST:PORT, :PORT, [::]:PORT or unix:PATH");
    }
    port_ = authority.substr(colon + 1);
    host_ = text.starts_with('[') ? authority.substr(1, colon - 2) : authority.substr(0, colon);
}

bool Address::is_name() const {
    in6_addr ip{};
    return path_.empty() && ::inet_pton(AF_INET, host_.c_str(), &ip) != 1 &&
           ::inet_pton(AF_INET6, host_.c_str(), &ip) != 1;
}

std::vector<SocketAddress> Address::resolve() const {
    std::vector<SocketAddress> addresses;
    if (!path_.empty()) {
        SocketAddress& address = addresses.emplace_back();
        auto& local = reinterpret_cast<sockaddr_un&>(address.storage);
        local.sun_family = AF_UNIX;
        path_.copy(local.sun_path, path_.size());
        address.size = sizeof local;
        return addresses;
    }
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    hints.ai_flags = AI_NUMERICSERV;
    addrinfo* found = nullptr;
    if (const int error = ::getaddrinfo(host_.c_str(), port_.c_str(), &hints, &found)) {
        throw std::runtime_error("cannot look up " + host_ + ": " + ::gai_strerror(error));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
    for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
        SocketAddress& address = addresses.emplace_back();
        std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
        address.size = entry->ai_addrlen;
    }
    // `localhost` usually has both, and what users run on it usually listens on IPv4.
    std::ranges::stable_partition(addresses, [](const auto& a) { return a.family() == AF_INET; });
    return addresses;
}

}  // namespace foregate
