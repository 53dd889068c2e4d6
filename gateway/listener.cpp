#include "foregate/gateway/listener.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>

#include <climits>

#include "foregate/gateway/io/pipe.hpp"

namespace foregate {
namespace {

void set_option(const UniqueFd& socket, int level, int name, bool on) {
    const int value = on ? 1 : 0;
    ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

bool is_listening(int fd) {
    int listening = 0;
    socklen_t size = sizeof listening;
    return ::getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) == 0 && listening != 0;
}

ino_t socket_inode(const std::string& path) {
    struct stat file{};
    return ::lstat(path.c_str(), &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

// A server that was killed leaves its socket's file behind.
void remove_if_stale(const std::string& path, const SocketAddress& address) {
    if (socket_inode(path) == 0) return;
    const UniqueFd probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (::connect(probe.get(), address.data(), address.size) != 0 && errno == ECONNREFUSED) {
        ::unlink(path.c_str());
    }
}

std::string_view mend_for(int error) {
    switch (error) {
    case EADDRINUSE: return "; stop what is there, or choose another with bind";
    case EACCES: return "; choose a port above 1023, or a folder that this user can write to";
    case EADDRNOTAVAIL: return "; this machine has no such address";
    default: return "";
    }
}

}  // namespace

UniqueFd listen_at(const SocketAddress& address, bool ipv6_only) {
    UniqueFd socket(checked(::socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, true);
    if (address.family() == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, ipv6_only);
    checked(::bind(socket.get(), address.data(), address.size), "bind");
    checked(::listen(socket.get(), INT_MAX), "listen");  // The kernel lowers it to somaxconn.
    return socket;
}

Listeners::Listeners(const ServerSettings& settings) {
    for (const std::string& text : settings.bind) {
        places_.push_back(read_setting("bind", [&] { return read_place(text); }));
    }
    std::string_view mode = settings.socket_mode;
    if (mode.starts_with("0o")) mode.remove_prefix(2);
    const auto [end, error] = std::from_chars(mode.begin(), mode.end(), socket_mode_, 8);
    if (error != std::errc{} || end != mode.end() || socket_mode_ > 0777) {
        throw SettingError("socket_mode", "\"", settings.socket_mode,
                           "\" is not an octal mode such as \"660\"");
    }
}

Listeners::~Listeners() {
    for (const Place& place : places_) {
        // A successor may have put its own socket there while we drained.
        if (place.inode != 0 && socket_inode(place.path) == place.inode) {
            ::unlink(place.path.c_str());
        }
    }
}

Listeners::Place Listeners::read_place(const std::string& text) {
    Place place;
    if (text.starts_with("fd://")) {
        const auto number = ascii::parse_decimal<std::uint16_t>(text.substr(5));
        if (!number || !is_listening(*number)) {
            throw std::invalid_argument(text + " is not a listening socket of this process");
        }
        place.inherited = *number;
        place.address = SocketAddress::local_of(place.inherited);
    } else {
        const Address address(text);
        place.address = address.resolve().front();
        if (!address.path().empty()) place.path = std::filesystem::absolute(address.path());
    }
    return place;
}

bool Listeners::face_network() const {
    return std::ranges::any_of(places_, [](const Place& p) { return !p.address.is_local(); });
}

void Listeners::bind() {
    for (Place& place : places_) {
        try {
            sockets_.push_back(non_blocking(open(place)));
        } catch (const std::system_error& error) {
            throw std::runtime_error(ascii::concat("cannot listen on ", place.address.text(), ": ",
                                                   error.code().message(),
                                                   mend_for(error.code().value())));
        }
        set_option(sockets_.back(), IPPROTO_TCP, TCP_NODELAY, true);  // Connections inherit it.
        place.address = SocketAddress::local_of(sockets_.back().get());
    }
}

UniqueFd Listeners::open(Place& place) const {
    if (place.inherited >= 0) {
        checked(::fcntl(place.inherited, F_SETFD, FD_CLOEXEC), "fcntl");
        return UniqueFd(place.inherited);
    }
    if (place.path.empty()) {
        // `[::]` takes IPv4 too, unless that is bound separately.
        return listen_at(place.address, std::ranges::any_of(places_, [&](const Place& other) {
                             return other.address.family() == AF_INET &&
                                    other.address.endpoint().port == place.address.endpoint().port;
                         }));
    }
    remove_if_stale(place.path, place.address);
    UniqueFd socket = listen_at(place.address);
    place.inode = socket_inode(place.path);
    checked(::chmod(place.path.c_str(), socket_mode_), "chmod");
    return socket;
}

std::vector<std::string> Listeners::urls() const {
    std::vector<std::string> urls;
    urls.reserve(places_.size());
    for (const Place& place : places_) {
        urls.push_back((place.address.family() == AF_UNIX ? "" : "http://") + place.address.text());
    }
    return urls;
}

}  // namespace foregate
