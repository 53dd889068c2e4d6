#pragma once

#include <fcntl.h>

#include <csignal>

#include "foregate/gateway/io/pipe.hpp"

namespace foregate {

/// Has the kernel kill a process group if this process and its forks end while this exists. A
/// parent-death signal is not enough: KILL misses the leader's children, and TERM can be ignored.
///
/// It holds both ends of a pipe. Whichever closes first is an I/O event on the other, and the
/// signal for such events is set to KILL.
class Tether {
public:
    explicit Tether(pid_t group) {
        for (const int end : {pipe_.reader.get(), pipe_.writer.get()}) {
            ::fcntl(end, F_SETOWN, -group);
            ::fcntl(end, F_SETSIG, SIGKILL);
            ::fcntl(end, F_SETFL, O_ASYNC);
        }
    }
    Tether(const Tether&) = delete;
    Tether& operator=(const Tether&) = delete;
    ~Tether() {
        for (const int end : {pipe_.reader.get(), pipe_.writer.get()}) ::fcntl(end, F_SETFL, 0);
    }

private:
    Pipe pipe_;
};

}  // namespace foregate
