#include "foregate/protocols/http/forwarded.hpp"

#include <arpa/inet.h>

#include <stdexcept>

#include "foregate/protocols/ascii.hpp"

namespace foregate {
namespace {

// Some proxies write `1.2.3.4:5678` or `[::1]:5678`.
std::string bare_address(std::string_view entry) {
    if (entry.starts_with('[')) return std::string(entry.substr(1, entry.find(']') - 1));
    if (std::ranges::count(entry, ':') == 1) return std::string(entry.substr(0, entry.find(':')));
    return std::string(entry);
}

void append_list_entries(std::vector<std::string_view>& entries, std::string_view list) {
    while (!list.empty()) {
        const std::string_view entry = ascii::trim(ascii::take_until(list, ','));
        if (!entry.empty()) entries.push_back(entry);
    }
}

}  // namespace

std::optional<IpAddress> parse_ip(const std::string& text) {
    IpAddress ip{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    if (inet_pton(AF_INET, text.c_str(), &ip[12]) == 1) return ip;
    if (inet_pton(AF_INET6, text.c_str(), ip.data()) == 1) return ip;
    return std::nullopt;
}

std::optional<Network> Network::parse(std::string_view text) {
    std::string_view prefix = text;
    const std::string_view address = ascii::take_until(prefix, '/');
    const auto ip = parse_ip(std::string(address));
    const unsigned width = address.find(':') == std::string_view::npos ? 32 : 128;
    const auto bits = address == text ? width : ascii::parse_decimal<unsigned>(prefix);
    if (!ip || !bits || *bits > width) return std::nullopt;
    return Network{*ip, 128 - width + *bits};
}

bool Network::contains(const IpAddress& ip) const {
    const unsigned bytes = prefix_bits / 8;
    const unsigned bits = prefix_bits % 8;
    return std::equal(ip.begin(), ip.begin() + bytes, address.begin()) &&
           (bits == 0 || (ip[bytes] ^ address[bytes]) >> (8 - bits) == 0);
}

TrustedProxies::TrustedProxies(const std::vector<std::string>& entries) {
    std::vector<std::string_view> names;
    for (const std::string& entry : entries) append_list_entries(names, entry);
    for (const std::string_view name : names) {
        if (name == "*") {
            trusts_nearest_ = true;
        } else if (ascii::iequals(name, "unix")) {
            trusts_unix_ = true;
        } else if (const auto network = Network::parse(name)) {
            networks_.push_back(*network);
        } else {
            throw std::invalid_argument(ascii::concat(
                "\"", name, "\" is not an address, a network such as 10.0.0.0/8, unix or *"));
        }
    }
}

bool TrustedProxies::contains(const std::string& address) const {
    if (address.empty()) return trusts_unix_;
    const auto ip = parse_ip(address);
    return ip && std::ranges::any_of(networks_,
                                     [&](const Network& network) { return network.contains(*ip); });
}

void TrustedProxies::apply(Request& request) const {
    std::vector<std::string_view> hops;
    std::vector<std::string_view> schemes;
    for (const auto& [name, value] : request.fields) {
        if (ascii::iequals(name, "X-Forwarded-For")) append_list_entries(hops, value);
        if (ascii::iequals(name, "X-Forwarded-Proto")) append_list_entries(schemes, value);
    }
    if (hops.empty() && schemes.empty()) return;
    if (!trusts(request.client)) return;

    // Only the right-hand end of a list was written by a proxy; a client can forge the rest.
    if (!schemes.empty()) request.secure = ascii::iequals(schemes.back(), "https");
    for (; !hops.empty(); hops.pop_back()) {
        std::string address = bare_address(hops.back());
        if (!parse_ip(address)) break;
        request.client = {std::move(address), 0};
        if (!contains(request.client.address)) break;
    }
}

}  // namespace foregate
