#include "foregate/gateway/acceptor.hpp"

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate {
namespace {

constexpr Duration pause_when_full = 20ms;

void warn_full(std::string_view cause) {
    static log::Throttle throttle;
    if (throttle.allows()) log::warning("new connections must wait: ", cause);
}

}  // namespace

Acceptor::Acceptor(UniqueFd listener, const ServerSettings& settings,
                   std::atomic<unsigned>& connections, std::function<void(Arrival)> deal)
    : listener_(std::move(listener)), settings_(settings), connections_(connections),
      deal_(std::move(deal)), task_(run()) {}

Task<> Acceptor::run() {
    // One at a time leaves the other workers their share of a burst.
    const unsigned batch = settings_.workers > 1 ? 1 : 32;
    for (;;) {
        co_await listener_.readable();
        Outcome outcome = Outcome::accepted;
        for (unsigned i = 0; i < batch && outcome == Outcome::accepted; ++i) outcome = accept();
        if (outcome == Outcome::no_room) co_await sleep_for(pause_when_full);
    }
}

void Acceptor::sweep() {
    for (unsigned left = SOMAXCONN; left > 0 && accept() == Outcome::accepted;) --left;
}

Acceptor::Outcome Acceptor::accept() {
    if (connections_ >= settings_.max_connections) {
        warn_full("the worker has max_connections; raise it, or add workers");
        return Outcome::no_room;
    }
    SocketAddress peer;
    UniqueFd socket(
        ::accept4(listener_.fd(), peer.data(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket) {
        const int error = errno;
        if (error == EAGAIN || error == ECONNABORTED || error == EINTR)
            return Outcome::none_waiting;
        warn_full(error_text(error));
        return Outcome::no_room;
    }
    Endpoint server = SocketAddress::local_of(socket.get()).endpoint();
    ++connections_;
    deal_({.socket = std::move(socket),
           .client = peer.endpoint(),
           .server = std::move(server),
           .counted = {&connections_, {}}});
    return Outcome::accepted;
}

}  // namespace foregate
