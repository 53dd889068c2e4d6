#pragma once

#include <fcntl.h>
#include <sys/eventfd.h>

#include <array>

#include "foregate/gateway/io/unique_fd.hpp"

namespace foregate {

struct Pipe {
    explicit Pipe(int flags = 0) {
        std::array<int, 2> ends{};
        checked(::pipe2(ends.data(), O_CLOEXEC | flags), "making a pipe");
        reader = UniqueFd(ends[0]);
        writer = UniqueFd(ends[1]);
    }

    UniqueFd reader;
    UniqueFd writer;
};

/// For our end of a pipe whose other end, a child's, must still block.
inline UniqueFd non_blocking(UniqueFd fd) {
    checked(::fcntl(fd.get(), F_SETFL, O_NONBLOCK), "setting O_NONBLOCK");
    return fd;
}

inline UniqueFd duplicate(int fd) {
    return UniqueFd(checked(::fcntl(fd, F_DUPFD_CLOEXEC, 0), "copying a descriptor"));
}

/// Wakes whoever polls it, in any thread or forked process. It is readable until each ring has
/// been answered.
class Bell {
public:
    void ring() const { ::eventfd_write(fd_.get(), 1); }
    /// Returns whether it had rung.
    bool answer() const {  // NOLINT(modernize-use-nodiscard)
        eventfd_t ignored = 0;
        return ::eventfd_read(fd_.get(), &ignored) == 0;
    }
    [[nodiscard]] int fd() const { return fd_.get(); }

private:
    UniqueFd fd_{checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE), "eventfd")};
};

}  // namespace foregate
