#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "foregate/gateway/io/unique_fd.hpp"
#include "foregate/gateway/process/tether.hpp"

namespace foregate {

struct ExitStatus {
    /// From what waitpid gives.
    static ExitStatus of(int how);
    [[nodiscard]] bool clean() const { return code == 0 && signal == 0; }
    /// Such as "exited with status 1" or "was killed by SIGSEGV".
    [[nodiscard]] std::string describe() const;

    int code = 0;
    int signal = 0;
};

/// A descriptor that turns readable when the process exits. None on failure, with errno set.
UniqueFd open_pidfd(pid_t pid);

/// Owns a child process. One that is still running when this is destroyed is killed and reaped.
class Child {
public:
    /// Whether its signals go to the process alone, or to the process group that it leads.
    enum class Reach : bool { process, group };

    Child(pid_t pid, Reach reach);
    Child(Child&& other) noexcept
        : pid_(other.pid_), reach_(other.reach_), pidfd_(std::move(other.pidfd_)),
          status_(std::exchange(other.status_, ExitStatus{})), tether_(std::move(other.tether_)) {}
    ~Child() { kill_and_reap(); }

    [[nodiscard]] pid_t pid() const { return pid_; }
    /// Turns readable when the child exits. Valid while status() gives nothing.
    [[nodiscard]] int fd() const { return pidfd_.get(); }
    UniqueFd take_fd() { return std::move(pidfd_); }
    /// Reaps the child if it has exited.
    std::optional<ExitStatus> status();
    /// Returns whether any process was left to get it.
    bool signal(int number) const;  // NOLINT(modernize-use-nodiscard)
    /// Its process group is killed if we are.
    void tether() { tether_ = std::make_unique<Tether>(pid_); }

private:
    void reap(int options);
    void kill_and_reap();

    pid_t pid_;
    Reach reach_;
    UniqueFd pidfd_;
    std::optional<ExitStatus> status_;
    std::unique_ptr<Tether> tether_;
};

}  // namespace foregate
