#pragma once

#include <csignal>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "foregate/gateway/io/pipe.hpp"

namespace foregate {

/// Turns signals into bytes on a pipe, for as long as it lives. Handlers, unlike a signalfd, need
/// no blocked mask, which an app's threads and subprocesses would inherit.
class Signals {
public:
    explicit Signals(std::initializer_list<int> numbers);
    Signals(const Signals&) = delete;
    Signals& operator=(const Signals&) = delete;
    ~Signals();

    [[nodiscard]] int fd() const { return pipe_.reader.get(); }
    [[nodiscard]] std::optional<int> next() const;

private:
    Pipe pipe_{O_NONBLOCK};
    std::vector<std::pair<int, struct sigaction>> replaced_;
};

/// Holds back every signal from this thread, for as long as it lives.
class BlockedSignals {
public:
    BlockedSignals();
    BlockedSignals(const BlockedSignals&) = delete;
    BlockedSignals& operator=(const BlockedSignals&) = delete;
    ~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

/// Lets every signal through to this thread, whatever mask it inherited.
void unblock_signals();

}  // namespace foregate
