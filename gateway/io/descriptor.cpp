#include "foregate/gateway/io/descriptor.hpp"

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>

#include "foregate/gateway/io/loop.hpp"

namespace foregate {
namespace asio = boost::asio;

struct Descriptor::Watch {
    using Stream = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;
    static constexpr std::array wait_types{Stream::wait_read, Stream::wait_write,
                                           Stream::wait_error};

    explicit Watch(int fd) : stream(Loop::current().context(), fd) {}

    Stream stream;
    // Each is indexed by Event.
    std::array<Condition, 3> happened;
    std::array<bool, 3> pending{};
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
                watch->pending[index] = false;
                Loop::current().handle_event([&] { watch->happened[index].notify(); });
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
