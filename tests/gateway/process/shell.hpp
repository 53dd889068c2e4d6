#pragma once

#include <poll.h>

#include <stdexcept>

#include "foregate/gateway/process/spawn.hpp"
#include "gateway/journal.hpp"

namespace foregate::test {

inline Command shell(const std::string& script) {
    Command command;
    command.arguments = {"/bin/sh", "-c", script};
    command.environment = {"PATH=/usr/bin:/bin"};
    return command;
}

inline void await_readable(int fd) {
    pollfd event{.fd = fd, .events = POLLIN, .revents = 0};
    if (::poll(&event, 1, std::chrono::milliseconds(patience).count()) != 1) {
        throw std::runtime_error("a child process is stuck");
    }
}

/// What a pipe has next; nothing once every writer has closed it.
inline std::string read_some(const UniqueFd& pipe) {
    await_readable(pipe.get());
    std::array<char, 4096> buffer{};
    const ssize_t size = checked(::read(pipe.get(), buffer.data(), buffer.size()), "read");
    return {buffer.data(), static_cast<std::size_t>(size)};
}

}  // namespace foregate::test
