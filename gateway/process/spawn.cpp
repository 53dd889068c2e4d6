// Not posix_spawn, which cannot change the user, restore a limit or ask for a parent-death signal.
#include "foregate/gateway/process/spawn.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <span>

#include "foregate/gateway/process/signals.hpp"

namespace foregate {
namespace {

constexpr rlim_t most_descriptors = rlim_t{1} << 20U;

// Old programs use select(), or close every descriptor up to the limit.
const rlimit& original_descriptor_limit() {
    static const rlimit original = [] {
        rlimit limit{};
        ::getrlimit(RLIMIT_NOFILE, &limit);
        return limit;
    }();
    return original;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

// These two run in the child, on the parent's memory: system calls only.

bool install_descriptors(const Command& command) {
    const auto& [in, out, error] = command.stdio;
    std::array all{in, out, error, command.extra[0], command.extra[1]};
    const std::span sources(all.begin(), std::ranges::find(all, -1));
    const auto count = static_cast<int>(sources.size());
    for (int& source : sources) {
        if (source < count) source = ::fcntl(source, F_DUPFD_CLOEXEC, count);
    }
    int target = 0;
    for (const int source : sources) {
        if (::dup2(source, target++) < 0) return false;
    }
    ::closefrom(target);  // An app's libraries may have opened some without close-on-exec.
    return true;
}

bool prepare_child(const Command& command, const rlimit& descriptor_limit) {
    for (int number = 1; number < NSIG; ++number) static_cast<void>(::signal(number, SIG_DFL));
    const bool prepared = ::setpgid(0, 0) == 0 && install_descriptors(command) &&
                          (!command.identity || command.identity->assume()) &&
                          ::prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 &&
                          (command.folder.empty() || ::chdir(command.folder.c_str()) == 0);
    if (!prepared) return false;
    ::setrlimit(RLIMIT_NOFILE, &descriptor_limit);
    unblock_signals();
    return true;
}

[[gnu::noinline]] pid_t fork_and_exec(const Command& command, char* const* arguments,
                                      char* const* environment, const rlimit& descriptor_limit,
                                      volatile int& error) {
    // NOLINTNEXTLINE(bugprone-unsafe-functions): fork would copy a large app's page tables
    const pid_t pid = ::vfork();
    if (pid != 0) return pid;
    if (prepare_child(command, descriptor_limit)) ::execve(arguments[0], arguments, environment);
    error = errno;
    ::_exit(127);
}

}  // namespace

Child spawn(const Command& command) {
    const std::vector<char*> arguments = c_strings(command.arguments);
    const std::vector<char*> environment = c_strings(command.environment);
    volatile int error = 0;
    const BlockedSignals blocked;  // No handler of ours may run in the child.
    const pid_t pid = fork_and_exec(command, arguments.data(), environment.data(),
                                    original_descriptor_limit(), error);
    Child child(checked(pid, "starting a process"), Child::Reach::group);
    if (error != 0) throw std::system_error(error, std::generic_category());
    return child;
}

unsigned raise_descriptor_limit() {
    rlimit limit = original_descriptor_limit();
    limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, most_descriptors));
    ::setrlimit(RLIMIT_NOFILE, &limit);
    ::getrlimit(RLIMIT_NOFILE, &limit);
    return static_cast<unsigned>(std::min(limit.rlim_cur, most_descriptors));
}

}  // namespace foregate
