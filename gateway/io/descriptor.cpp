#include "foregate/gateway/io/descriptor.hpp"

#include <poll.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>

#include "foregate/gateway/io/loop.hpp"

namespace foregate {
namespace asio = boost::asio;
namespace {

using namespace std::chrono_literals;

// io_uring adds POLLRDHUP to every poll. Once a peer has half-closed, each wait would end at once,
// so a task that waits for room to write would spin, and never meet its deadline.
#ifdef BOOST_ASIO_HAS_IO_URING
constexpr bool half_close_ends_every_wait = true;
#else
constexpr bool half_close_ends_every_wait = false;
#endif

constexpr Duration longest_pause = 100ms;

bool is_only_half_closed(int fd, short wanted) {
    pollfd state{.fd = fd, .events = static_cast<short>(wanted | POLLRDHUP), .revents = 0};
    return ::poll(&state, 1, 0) > 0 && state.revents == POLLRDHUP;
}

}  // namespace

struct Descriptor::Watch {
    using Stream = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;
    static constexpr std::array wait_types{Stream::wait_read, Stream::wait_write,
                                           Stream::wait_error};
    static constexpr std::array<short, 3> poll_events{POLLIN, POLLOUT, POLLPRI};

    explicit Watch(int fd) : stream(Loop::current().context(), fd) {}

    void on_wait_ended(std::size_t index) {
        if constexpr (half_close_ends_every_wait) {
            if (stream.is_open() && static_cast<Event>(index) != Event::read) {
                lookouts[index] = report_when_real(index);
                return;
            }
        }
        report(index);
    }

    Task<> report_when_real(std::size_t index) {
        for (Duration pause = 1ms; is_only_half_closed(stream.native_handle(), poll_events[index]);
             pause = std::min(2 * pause, longest_pause)) {
            co_await sleep_for(pause);
        }
        report(index);
    }

    void report(std::size_t index) {
        pending[index] = false;
        happened[index].notify();
    }

    Stream stream;
    // Each is indexed by Event.
    std::array<Condition, 3> happened;
    std::array<bool, 3> pending{};
    std::array<Task<>, half_close_ends_every_wait ? 3 : 0> lookouts;
};

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    release();
    fd_ = std::move(other.fd_);
    watch_ = std::move(other.watch_);
    return *this;
}

UniqueFd Descriptor::release() noexcept {
    if (watch_) {
        interrupt();
        watch_->lookouts = {};
        watch_->stream.release();
        watch_.reset();
    }
    return std::move(fd_);
}

void Descriptor::interrupt() {
    if (!watch_) return;
    for (Condition& condition : watch_->happened) condition.notify();
}

Condition::Wait Descriptor::wait(Event event, Time deadline) {
    if (!watch_) watch_ = std::make_shared<Watch>(fd());
    const auto index = static_cast<std::size_t>(event);
    if (!std::exchange(watch_->pending[index], true)) {
        watch_->stream.async_wait(
            Watch::wait_types[index], [watch = watch_, index](const boost::system::error_code&) {
                Loop::current().handle_event([&] { watch->on_wait_ended(index); });
            });
    }
    return watch_->happened[index].wait(deadline);
}

IoResult Descriptor::read(std::string& bytes) const {
    const std::span<char> buffer = Loop::current().scratch();
    const IoResult result = IoResult::of(::read(fd(), buffer.data(), buffer.size()));
    bytes.assign(buffer.data(), result.size);
    return result;
}

Task<int> Descriptor::write_all(std::string_view bytes) {
    while (!bytes.empty()) {
        const IoResult result = write(bytes);
        if (result.failed()) co_return result.error;
        bytes.remove_prefix(result.size);
        if (!bytes.empty()) co_await writable();
    }
    co_return 0;
}

}  // namespace foregate
