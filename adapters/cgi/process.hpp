#pragma once

#include <memory>

#include "foregate/gateway/io/task.hpp"
#include "foregate/gateway/process/spawn.hpp"

namespace foregate::cgi {

/// The process of a script, whether it is our child or a warm interpreter's. It leads a process
/// group, which is killed if the process is still running when this is destroyed.
class Process {
public:
    Process() = default;
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    virtual ~Process() = default;

    /// Ends when it has exited and been reaped. Call it once.
    virtual Task<ExitStatus> wait() = 0;
    /// Whether wait() is about to end, or has.
    virtual bool has_exited() = 0;
    /// Signals the group. Returns whether any process was left to get it.
    virtual bool signal(int number) = 0;
};

/// Starts a script cold. Throws std::system_error.
std::unique_ptr<Process> spawn_process(const Command& command);

}  // namespace foregate::cgi
