#include "foregate/gateway/transport.hpp"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

namespace foregate {

using namespace std::chrono_literals;

Task<> Transport::wait_for_reset() {
    for (;;) {
        co_await socket_.broken();
        pollfd state{.fd = socket_.fd(), .events = 0, .revents = 0};
        if (::poll(&state, 1, 0) > 0) co_return;
        co_await sleep_for(100ms);  // Urgent data wakes the same wait, and stays pending.
    }
}

IoResult Transport::read(std::span<char> buffer) const {
    return IoResult::of(::recv(socket_.fd(), buffer.data(), buffer.size(), 0));
}

IoResult Transport::write(std::string_view bytes, bool more) const {
    return IoResult::of(
        ::send(socket_.fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL | (more ? MSG_MORE : 0)));
}

IoResult Transport::write(const FileRange& range) const {
    auto offset = static_cast<off_t>(range.offset);
    return IoResult::of(::sendfile(socket_.fd(), range.file->get(), &offset, range.size));
}

int Transport::unsent() const {
    int bytes = 0;
    ::ioctl(socket_.fd(), SIOCOUTQ, &bytes);
    return bytes;
}

void Transport::end_output() const { ::shutdown(socket_.fd(), SHUT_WR); }

void Transport::reset_on_close() const {
    const linger at_once{.l_onoff = 1, .l_linger = 0};
    ::setsockopt(socket_.fd(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

}  // namespace foregate
