#include "foregate/adapters/upstream/upstream.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "foregate/gateway/io/loop.hpp"

namespace foregate {
namespace {

using namespace std::chrono_literals;

constexpr Duration connect_timeout = 3500ms;  // Long enough for two lost SYNs.
constexpr Duration fast_failure = 100ms;
constexpr Duration rest_after_fast_failure = 1s;
constexpr Duration rest_after_slow_failure = 10s;

/// Returns 0, or the error.
Task<int> connect_socket(Descriptor& socket, SocketAddress address) {
    int error = 0;
    for (;;) {
        error = ::connect(socket.fd(), address.data(), address.size) == 0 ? 0 : errno;
        if (error != EAGAIN) break;
        co_await sleep_for(5ms);  // A Unix socket's queue is full: it is busy, not dead.
    }
    if (error != EINPROGRESS) co_return error;

    const int on = 1;
    ::setsockopt(socket.fd(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const bool in_time = co_await socket.writable(deadline_after(connect_timeout));
    socklen_t size = sizeof error;
    ::getsockopt(socket.fd(), SOL_SOCKET, SO_ERROR, &error, &size);
    co_return in_time ? error : ETIMEDOUT;
}

}  // namespace

Upstream::Upstream(std::string name, Address address, Queue& queue, unsigned capacity)
    : name_(std::move(name)), address_(std::move(address)) {
    if (capacity != 0) slots_.emplace(queue, capacity);
}

Task<std::vector<SocketAddress>> Upstream::look_up() {
    if (const std::scoped_lock lock(mutex_); !resolved_.empty()) co_return resolved_;
    const auto found = std::make_shared<std::vector<SocketAddress>>();
    const std::function<void()> resolve = [found, address = address_] {
        *found = address.resolve();
    };
    if (address_.is_name()) {
        co_await Loop::current().run_blocking(resolve);
    } else {
        resolve();
    }
    const std::scoped_lock lock(mutex_);
    resolved_ = *found;
    co_return resolved_;
}

Task<Descriptor> Upstream::connect() {
    const Time began = Loop::current().now();
    std::vector<SocketAddress> addresses;
    std::string cause;
    try {
        addresses = co_await look_up();
    } catch (const std::runtime_error& error) {
        cause = error.what();
    }
    for (const SocketAddress& address : addresses) {
        const int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
        Descriptor socket(
            UniqueFd(checked(::socket(address.family(), type, 0), "making a socket")));
        const int error = co_await connect_socket(socket, address);
        if (error == 0) {
            dead_until_ = Time{};
            co_return socket;
        }
        cause =
            error_text(error) + (error == EACCES ? "; let this user write to the socket"
                                                 : "; start its workers, or correct the address");
    }
    mark_dead(cause, began);
    co_return Descriptor();
}

void Upstream::mark_dead(std::string_view cause, Time attempt_began) {
    const Time now = Loop::current().now();
    fails_fast_ = now - attempt_began < fast_failure;
    dead_until_ = now + (fails_fast_ ? rest_after_fast_failure : rest_after_slow_failure);
    if (complaints_.allows()) log::error(name_, ": cannot connect: ", cause);
    const std::scoped_lock lock(mutex_);
    resolved_.clear();  // It may come back elsewhere.
}

}  // namespace foregate
