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

struct Script::Run {
    Run(std::string script_name, std::unique_ptr<Process> started, Slots::Slot held)
        : name(std::move(script_name)), slot(std::move(held)), process(std::move(started)) {}

    Task<> watch() {
        status = co_await process->wait();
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
        process->signal(SIGTERM);
        input = {};
        output = {};
        co_await wait_for_exit(deadline);
        while (process->signal(0) && Loop::current().now() < deadline) co_await sleep_for(50ms);
        if (process->signal(0)) process->signal(SIGKILL);
        co_await wait_for_exit(deadline_after(kill_delay));
    }

    std::string name;
    Slots::Slot slot;
    std::unique_ptr<Process> process;
    Descriptor input;
    Descriptor output;
    std::optional<ExitStatus> status;
    bool status_reported = false;
    int unread_at_exit = 0;
    std::optional<Time> finish_by;
    Condition exited;
    Task<> watcher;
};

Streams::Streams(UniqueFd body) : input(std::move(body)) {
    if (input) return;
    Pipe pipe;
    input = std::move(pipe.reader);
    input_writer = non_blocking(std::move(pipe.writer));
}

Script::Script(std::string name, std::unique_ptr<Process> process, Streams streams,
               Slots::Slot slot)
    : run_(std::make_unique<Run>(name, std::move(process), std::move(slot))) {
    run_->input = Descriptor(std::move(streams.input_writer));
    run_->output = Descriptor(non_blocking(std::move(streams.output.reader)));
    run_->watcher = run_->watch();
    Loop::current().adopt(read_to_end(Descriptor(non_blocking(std::move(streams.errors.reader))),
                                      [lines = std::make_shared<log::StderrLines>(std::move(name))](
                                          std::string_view bytes) { lines->feed(bytes); }));
}

Script::~Script() { Loop::current().adopt(retire(std::move(run_))); }

Descriptor& Script::input() { return run_->input; }

Task<> Script::read(std::string& bytes) {
    Run& run = *run_;
    for (bytes.clear(); bytes.empty() && run.output;) {
        if (!run.status) co_await run.output.readable();
        if (!run.output) break;
        const IoResult result = run.output.read(bytes);
        if (result.ended()) close_output();
        if (!run.status) continue;
        bytes.resize(std::min(bytes.size(), static_cast<std::size_t>(run.unread_at_exit)));
        run.unread_at_exit -= static_cast<int>(bytes.size());
        break;
    }
}

void Script::close_output() { run_->output = {}; }

Task<std::optional<ExitStatus>> Script::wait_briefly() {
    co_await run_->wait_for_exit(deadline_after(exit_status_delay));
    // A loop that was held up may see the deadline before the exit, or before a fork's status.
    if (!run_->status && run_->process->has_exited()) co_await run_->wait_for_exit(never);
    run_->status_reported = run_->status.has_value();
    co_return run_->status;
}

void Script::let_finish(Duration timeout) {
    run_->finish_by = deadline_after(timeout);
    // Closing it would kill a background job that has inherited it.
    if (run_->output) {
        Loop::current().adopt(read_to_end(std::move(run_->output), [](std::string_view) {}));
    }
}

Task<> Script::retire(std::unique_ptr<Run> run) {
    const Loop::Hold hold;
    if (run->finish_by) {
        co_await run->wait_for_exit(*run->finish_by);
        if (const auto status = run->status) {
            if (!status->clean() && !run->status_reported) {
                log::warning(run->name, ": it ", status->describe());
            }
            co_return;
        }
        log::error(run->name, ": it went on for longer than timeout after its response; ",
                   "raise timeout, or start a background job");
    }
    co_await run->end_group();
}

}  // namespace foregate::cgi
