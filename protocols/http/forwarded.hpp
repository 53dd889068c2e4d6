#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "foregate/protocols/http/request.hpp"

namespace foregate {

using IpAddress = std::array<std::uint8_t, 16>;  // IPv4 is mapped into IPv6.

std::optional<IpAddress> parse_ip(const std::string& text);

struct Network {
    /// Takes an address, or a network such as `10.0.0.0/8`.
    static std::optional<Network> parse(std::string_view text);

    [[nodiscard]] bool contains(const IpAddress& ip) const;

    IpAddress address;
    unsigned prefix_bits;
};

/// The proxies whose X-Forwarded-For and X-Forwarded-Proto are believed.
class TrustedProxies {
public:
    /// Each entry is an address, a network such as `10.0.0.0/8`, `unix`, or `*` for the nearest
    /// hop whoever it is. Throws std::invalid_argument.
    explicit TrustedProxies(const std::vector<std::string>& entries);

    [[nodiscard]] bool trusts(const Endpoint& peer) const {
        return trusts_nearest_ || contains(peer.address);
    }
    /// Takes the client and the scheme from the request's headers, if its peer is trusted.
    void apply(Request& request) const;

private:
    [[nodiscard]] bool contains(const std::string& address) const;

    std::vector<Network> networks_;
    bool trusts_unix_ = false;
    bool trusts_nearest_ = false;
};

}  // namespace foregate
