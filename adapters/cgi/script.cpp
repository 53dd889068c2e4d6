#include "foregate/adapters/cgi/script.hpp"

#include <sys/ioctl.h>

#include <csignal>

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate::cgi {
namespace {

using namespace std::chrono_literals;

constexpr Duration kill_delay = 5s;
// stdout closes just before the exit status is known.
constexpr Duration exit_status_delay = 100ms;

Task<> read_to_end(Descriptor pipe, std::function<void(std::string_view)> take) {
    for (std::string bytes;;) {
        co_await pipe.readable();
        if (pipe.read(bytes).ended()) co_return;
        take(bytes);
    }
}

}  // namespace

struct Script::Process {
    Process(std::string script_name, Child started, Slots::Slot held)
        : name(std::move(script_name)), slot(std::move(held)), child(std::move(started)) {}

    Task<> watch(Descriptor pidfd) {
        while (pidfd) {
            co_await pidfd.readable();
            if (child.status()) break;
        }
        status = child.status();
        // Anything after these bytes comes from a background job.
        if (output) ::ioctl(output.fd(), FIONREAD, &unread_at_exit);
        output.interrupt();
        exited.notify();
    }

    Task<> wait_for_exit(Time deadline) {
        for (bool in_time = true; in_time && !status;) in_time = co_await exited.wait(deadline);
    }

    Task<> end_group() {
        const Time deadline = deadline_after(kill_delay);
        child.signal(SIGTERM);
        input = {};
        output = {};
        co_await wait_for_exit(deadline);
        while (child.signal(0) && Loop::current().now() < deadline) co_await sleep_for(50ms);
        if (child.signal(0)) child.signal(SIGKILL);
        co_await wait_for_exit(deadline_after(kill_delay));
    }

    std::string name;
    Slots::Slot slot;
    Child child;
    Descriptor input;
    Descriptor output;
    std::optional<ExitStatus> status;
    bool status_reported = false;
    int unread_at_exit = 0;
    std::optional<Time> finish_by;
    Condition exited;
    Task<> watcher;
};

Script::Script(std::string name, Command command, UniqueFd input, Slots::Slot slot) {
    UniqueFd our_input;
    if (!input) {
        Pipe pipe;
        input = std::move(pipe.reader);
        our_input = non_blocking(std::move(pipe.writer));
    }
    Pipe output;
    Pipe errors;
    command.stdio = {input.get(), output.writer.get(), errors.writer.get()};
    process_ = std::make_unique<Process>(name, spawn(command), std::move(slot));
    process_->input = Descriptor(std::move(our_input));
    process_->output = Descriptor(non_blocking(std::move(output.reader)));
    process_->watcher = process_->watch(Descriptor(process_->child.take_fd()));
    Loop::current().adopt(read_to_end(Descriptor(non_blocking(std::move(errors.reader))),
                                      [lines = std::make_shared<log::StderrLines>(std::move(name))](
                                          std::string_view bytes) { lines->feed(bytes); }));
}

Script::~Script() { Loop::current().adopt(retire(std::move(process_))); }

Descriptor& Script::input() { return process_->input; }

Task<> Script::read(std::string& bytes) {
    Process& process = *process_;
    for (bytes.clear(); bytes.empty() && process.output;) {
        if (!process.status) co_await process.output.readable();
        if (!process.output) break;
        const IoResult result = process.output.read(bytes);
        if (result.ended()) close_output();
        if (!process.status) continue;
        bytes.resize(std::min(bytes.size(), static_cast<std::size_t>(process.unread_at_exit)));
        process.unread_at_exit -= static_cast<int>(bytes.size());
        break;
    }
}

void Script::close_output() { process_->output = {}; }

Task<std::optional<ExitStatus>> Script::wait_briefly() {
    co_await process_->wait_for_exit(deadline_after(exit_status_delay));
    // A loop that was held up may see the deadline before the exit.
    if (!process_->status) process_->status = process_->child.status();
    process_->status_reported = process_->status.has_value();
    co_return process_->status;
}

void Script::let_finish(Duration timeout) {
    process_->finish_by = deadline_after(timeout);
    // Closing it would kill a background job that has inherited it.
    if (process_->output) {
        Loop::current().adopt(read_to_end(std::move(process_->output), [](std::string_view) {}));
    }
}

Task<> Script::retire(std::unique_ptr<Process> process) {
    const Loop::Hold hold;
    if (process->finish_by) {
        co_await process->wait_for_exit(*process->finish_by);
        if (const auto status = process->status) {
            if (!status->clean() && !process->status_reported) {
                log::warning(process->name, ": it ", status->describe());
            }
            co_return;
        }
        log::error(process->name, ": it went on for longer than timeout after its response; ",
                   "raise timeout, or start a background job");
    }
    co_await process->end_group();
}

}  // namespace foregate::cgi
