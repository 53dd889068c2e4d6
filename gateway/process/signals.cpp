#include "foregate/gateway/process/signals.hpp"

#include <atomic>

namespace foregate {
namespace {

std::atomic<pid_t> listening_process;
std::atomic<int> signal_pipe;

void on_signal(int number) {
    const int saved_errno = errno;
    if (::getpid() == listening_process) {
        const auto byte = static_cast<char>(number);
        [[maybe_unused]] const ssize_t written = ::write(signal_pipe, &byte, 1);
    } else {
        // A fork, such as an app's multiprocessing child, must not speak for its parent.
        static_cast<void>(::signal(number, SIG_DFL));
        static_cast<void>(::raise(number));
    }
    errno = saved_errno;
}

}  // namespace

Signals::Signals(std::initializer_list<int> numbers) {
    signal_pipe = pipe_.writer.get();
    listening_process = ::getpid();
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (const int number : numbers) {
        auto& [replaced_number, before] = replaced_.emplace_back();
        replaced_number = number;
        ::sigaction(number, &action, &before);
    }
}

Signals::~Signals() {
    for (const auto& [number, before] : replaced_) ::sigaction(number, &before, nullptr);
}

std::optional<int> Signals::next() const {
    unsigned char number = 0;
    if (::read(fd(), &number, 1) != 1) return std::nullopt;
    return number;
}

BlockedSignals::BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before_);
}

void unblock_signals() {
    sigset_t none;
    sigemptyset(&none);
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace foregate
