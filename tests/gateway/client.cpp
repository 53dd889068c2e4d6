#include "gateway/client.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "foregate/protocols/ascii.hpp"
#include "gateway/journal.hpp"

namespace foregate::test {
namespace {

constexpr int stall_milliseconds = 100;

void set_option(const UniqueFd& socket, int level, int name, const auto& value) {
    checked(::setsockopt(socket.get(), level, name, &value, sizeof value), "setsockopt");
}

}  // namespace

std::string Response::header(std::string_view name) const {
    const std::string label = ascii::concat("\r\n", name, ": ");
    const std::size_t at = head.find(label);
    if (at == std::string::npos) return {};
    const std::string rest = head.substr(at + label.size());
    return rest.substr(0, rest.find('\r'));
}

Client::Client(const SocketAddress& server)
    : socket_(checked(::socket(server.family(), SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
    const timeval limit{.tv_sec = patience.count(), .tv_usec = 0};
    set_option(socket_, SOL_SOCKET, SO_RCVTIMEO, limit);
    set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
    // Fixed sizes keep the kernel from hiding a slow reader behind tens of megabytes.
    set_option(socket_, SOL_SOCKET, SO_RCVBUF, 200000);
    set_option(socket_, SOL_SOCKET, SO_SNDBUF, 200000);
    checked(::connect(socket_.get(), server.data(), server.size), "connect");
    // A call with a timeout is not restarted, and an io_uring that closes interrupts its threads.
    set_option(socket_, SOL_SOCKET, SO_SNDTIMEO, limit);
}

void Client::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) continue;
        bytes.remove_prefix(static_cast<std::size_t>(checked(sent, "sending to the server")));
    }
}

std::size_t Client::send_until_stalled(std::string_view bytes) const {
    std::size_t sent = 0;
    pollfd room{.fd = socket_.get(), .events = POLLOUT, .revents = 0};
    while (sent < bytes.size() && ::poll(&room, 1, stall_milliseconds) == 1) {
        const ssize_t more =
            ::send(socket_.get(), &bytes[sent], bytes.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
        sent += static_cast<std::size_t>(checked(more, "sending to the server"));
    }
    return sent;
}

void Client::half_close() const { checked(::shutdown(socket_.get(), SHUT_WR), "shutdown"); }

void Client::reset() {
    set_option(socket_, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
    socket_ = {};
}

// False if the connection ends before the inbox holds `size` bytes.
bool Client::fill(std::size_t size) {
    std::array<char, 65536> buffer;  // NOLINT(*member-init)
    while (inbox_.size() < size) {
        const ssize_t got = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
        if (got < 0 && errno == EINTR) continue;
        was_reset_ = was_reset_ || (got < 0 && errno == ECONNRESET);
        if (got == 0 || was_reset_) return false;
        inbox_.append(buffer.data(), static_cast<std::size_t>(checked(got, "awaiting the server")));
    }
    return true;
}

// Fewer than `size` if the connection ends.
std::string Client::take(std::size_t size) {
    fill(size);
    std::string bytes = inbox_.substr(0, size);
    inbox_.erase(0, size);
    return bytes;
}

// Nothing if the connection ends.
std::string Client::take_through(std::string_view end) {
    while (inbox_.find(end) == std::string::npos) {
        if (!fill(inbox_.size() + 1)) return {};
    }
    return take(inbox_.find(end) + end.size());
}

Response Client::read_head() {
    Response response;
    response.head = take_through("\r\n\r\n");
    if (!response.head.starts_with("HTTP/1.1 ")) {
        throw std::runtime_error("no response came, but \"" + response.head + inbox_ + "\"");
    }
    response.status = static_cast<unsigned>(std::stoul(response.head.substr(9, 3)));
    return response;
}

// False after the final chunk, or if the connection ends.
bool Client::read_chunk(Response& response) {
    const std::string line = take_through("\r\n");
    if (line.empty()) return false;
    const std::size_t size = std::stoul(line, nullptr, 16);
    response.body += take(size);
    if (take(2) != "\r\n") return false;
    response.whole = size == 0;
    return size > 0;
}

std::string Client::read_chunks(std::size_t size) {
    Response part;
    for (bool more = true; more && part.body.size() < size;) more = read_chunk(part);
    return part.body;
}

Response Client::read_body(Response response) {
    if (response.header("Transfer-Encoding") == "chunked") {
        for (bool more = true; more;) more = read_chunk(response);
    } else if (const std::string length = response.header("Content-Length"); !length.empty()) {
        response.body = take(std::stoul(length));
        response.whole = response.body.size() == std::stoul(length);
    } else {
        response.body = take(std::string::npos);
        response.whole = !was_reset_;
    }
    return response;
}

Response Client::ask(std::string_view request) {
    send(request);
    return read_response();
}

std::string chunk(std::string_view bytes) {
    return ascii::concat(ascii::Digits(bytes.size(), 16).view(), "\r\n", bytes, "\r\n");
}

}  // namespace foregate::test
