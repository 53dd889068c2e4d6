#include "foregate/gateway/process/child.hpp"

#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "foregate/protocols/ascii.hpp"

namespace foregate {

ExitStatus ExitStatus::of(int how) {
    return {.code = WIFEXITED(how) ? WEXITSTATUS(how) : 0,
            .signal = WIFSIGNALED(how) ? WTERMSIG(how) : 0};
}

std::string ExitStatus::describe() const {
    if (signal == 0) return ascii::concat("exited with status ", code);
    const char* name = ::sigabbrev_np(signal);
    if (name == nullptr) return ascii::concat("was killed by signal ", signal);
    return ascii::concat("was killed by SIG", name);
}

UniqueFd open_pidfd(pid_t pid) {
    return UniqueFd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
}

Child::Child(pid_t pid, Reach reach) : pid_(pid), reach_(reach), pidfd_(open_pidfd(pid)) {
    if (pidfd_) return;
    const int error = errno;
    if (status()) return;
    kill_and_reap();
    throw std::system_error(error, std::generic_category(), "watching a child process");
}

std::optional<ExitStatus> Child::status() {
    if (!status_) reap(WNOHANG);
    return status_;
}

bool Child::signal(int number) const {
    if (reach_ == Reach::group) return ::kill(-pid_, number) == 0;
    return !status_ && ::kill(pid_, number) == 0;
}

void Child::reap(int options) {
    int how = 0;
    const auto reaped = TEMP_FAILURE_RETRY(::waitpid(pid_, &how, options));
    if (reaped == 0) return;
    // An app that ignores SIGCHLD, or waits for any child, takes the status. It counts as clean.
    status_ = ExitStatus::of(how);
}

void Child::kill_and_reap() {
    if (status()) return;
    signal(SIGKILL);
    ::kill(pid_, SIGKILL);  // It may have left its group.
    reap(0);
}

}  // namespace foregate
