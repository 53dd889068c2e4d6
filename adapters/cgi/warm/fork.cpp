#include "foregate/adapters/cgi/warm/fork.hpp"

#include <poll.h>

#include <csignal>

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/io/pipe.hpp"

namespace foregate::cgi::warm {
namespace {

/// What the loop has learnt of a fork.
struct Life {
    [[nodiscard]] bool has_exited() const {
        pollfd watch{.fd = pidfd.fd(), .events = POLLIN, .revents = 0};
        return status || ::poll(&watch, 1, 0) == 1;
    }

    pid_t pid = 0;
    Descriptor pidfd;
    std::optional<ExitStatus> status;  // Also set if there is no fork to be had.
    Condition changed;
};

// The loop owns this task, so that a fork is reaped even if its request has been cancelled. The pid
// cannot be reused before then.
Task<> follow(std::shared_ptr<Interpreter> interpreter, std::array<int, 4> descriptors,
              std::shared_ptr<Life> life) {
    const std::optional<pid_t> pid = co_await interpreter->fork(descriptors);
    ExitStatus status;
    if (pid) {
        life->pidfd = Descriptor(open_pidfd(*pid));
        if (life->pidfd) {
            life->pid = *pid;
            life->changed.notify();
            do {
                co_await life->pidfd.readable();
            } while (!life->has_exited());
        } else if (!interpreter->has_ended()) {
            ::kill(*pid, SIGKILL);
        }
        status = co_await interpreter->reap(*pid);
    }
    life->status = status;
    life->changed.notify();
}

class Fork final : public Process {
public:
    explicit Fork(std::shared_ptr<Life> life) : life_(std::move(life)) {}
    ~Fork() override {
        if (life_->has_exited()) return;
        signal(SIGKILL);
        ::kill(life_->pid, SIGKILL);  // It may have left its group.
    }

    Task<ExitStatus> wait() override {
        while (!life_->status) co_await life_->changed.wait();
        co_return *life_->status;
    }

    bool has_exited() override { return life_->has_exited(); }
    bool signal(int number) override { return ::kill(-life_->pid, number) == 0; }

private:
    std::shared_ptr<Life> life_;
};

}  // namespace

Task<std::unique_ptr<Process>> fork_process(std::shared_ptr<Interpreter> interpreter,
                                            const Command& cold) {
    Pipe pipe;
    Descriptor variables(non_blocking(std::move(pipe.writer)));
    const auto life = std::make_shared<Life>();
    const std::array descriptors{cold.stdio[0], cold.stdio[1], cold.stdio[2], pipe.reader.get()};
    Loop::current().adopt(follow(std::move(interpreter), descriptors, life));
    while (life->pid == 0 && !life->status) co_await life->changed.wait();
    if (life->pid == 0) co_return nullptr;

    std::unique_ptr<Process> process = std::make_unique<Fork>(life);
    pipe.reader = {};
    const std::string text = request_variables(cold);
    const int error = co_await variables.write_all(text);
    if (error != 0) process.reset();
    co_return process;
}

}  // namespace foregate::cgi::warm
