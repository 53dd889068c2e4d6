#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "foregate/gateway/io/fork_guard.hpp"

namespace foregate {

/// Owns a file descriptor. Every one of ours is made with close-on-exec.
class UniqueFd {
public:
    UniqueFd() = default;
    explicit UniqueFd(int fd) : fd_(fd) {}
    UniqueFd(UniqueFd&& other) noexcept : fd_(other.release()) {}
    UniqueFd& operator=(UniqueFd&& other) noexcept {
        const UniqueFd closed(std::exchange(fd_, other.release()));
        return *this;
    }
    ~UniqueFd() {
        if (fd_ < 0) return;
        fork_guard::remove(fd_);
        ::close(fd_);
    }

    [[nodiscard]] int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }
    int release() { return std::exchange(fd_, -1); }

private:
    int fd_ = -1;
};

/// Passes a system call's result through, or throws std::system_error for its failure.
template <class Result>
Result checked(Result result, const char* action) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), action);
    return result;
}

inline std::string error_text(int error) { return std::generic_category().message(error); }

}  // namespace foregate
