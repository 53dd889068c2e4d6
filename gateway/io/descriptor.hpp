#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "foregate/gateway/io/condition.hpp"
#include "foregate/gateway/io/unique_fd.hpp"

namespace foregate {

/// What one read or write did.
struct IoResult {
    static IoResult of(ssize_t result) {
        if (result < 0) return {.size = 0, .error = errno};
        return {.size = static_cast<std::size_t>(result), .error = 0};
    }
    [[nodiscard]] bool would_block() const { return error == EAGAIN || error == EINTR; }
    [[nodiscard]] bool failed() const { return error != 0 && !would_block(); }
    /// A read found the end of the stream, or an error.
    [[nodiscard]] bool ended() const { return size == 0 && !would_block(); }

    std::size_t size;
    int error;
};

/// A non-blocking descriptor on this thread's loop. Tasks wait for readiness and then do the I/O
/// themselves, so no buffer is lent to the loop: an idle connection needs none, and a waiting
/// task can be destroyed. A wait may end early.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(UniqueFd fd) : fd_(std::move(fd)) {
        if (fd_) fork_guard::add(fd_.get());
    }
    Descriptor(Descriptor&&) noexcept = default;
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor() { release(); }

    [[nodiscard]] int fd() const { return fd_.get(); }
    explicit operator bool() const { return static_cast<bool>(fd_); }
    /// Takes the descriptor off the loop, and ends the waits on it.
    UniqueFd release() noexcept;

    Condition::Wait readable(Time deadline = never) { return wait(Event::read, deadline); }
    Condition::Wait writable(Time deadline = never) { return wait(Event::write, deadline); }
    /// Waits for an error or a hang-up, but not for data or for a half-close.
    Condition::Wait broken() { return wait(Event::error, never); }
    /// Ends the waits on it early.
    void interrupt();

    /// Replaces `bytes` with what has arrived.
    [[nodiscard]] IoResult read(std::string& bytes) const;
    [[nodiscard]] IoResult write(std::string_view bytes) const {
        return IoResult::of(::write(fd(), bytes.data(), bytes.size()));
    }
    /// Returns 0, or the error that stopped it.
    Task<int> write_all(std::string_view bytes);

private:
    enum class Event : std::uint8_t { read, write, error };
    struct Watch;

    Condition::Wait wait(Event event, Time deadline);

    UniqueFd fd_;
    std::shared_ptr<Watch> watch_;  // Made by the first wait, and shared with Asio's handlers.
};

}  // namespace foregate
