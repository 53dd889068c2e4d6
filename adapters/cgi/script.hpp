#pragma once

#include <memory>

#include "foregate/adapters/cgi/process.hpp"
#include "foregate/gateway/io/descriptor.hpp"
#include "foregate/gateway/io/pipe.hpp"
#include "foregate/gateway/slots.hpp"

namespace foregate::cgi {

/// Both ends of a script's stdin, stdout and stderr.
struct Streams {
    /// With no `body`, stdin is a pipe. Throws std::system_error.
    explicit Streams(UniqueFd body);

    [[nodiscard]] std::array<int, 3> for_script() const {
        return {input.get(), output.writer.get(), errors.writer.get()};
    }

    UniqueFd input;
    UniqueFd input_writer;
    Pipe output;
    Pipe errors;
};

/// One run of a CGI script. Its stderr goes to the log. Destroying it hands the process to the
/// loop, which ends its group unless let_finish() was called, reaps it, and then frees its slot.
class Script {
public:
    /// `process` has been started on `streams`.
    Script(std::string name, std::unique_ptr<Process> process, Streams streams, Slots::Slot slot);
    Script(const Script&) = delete;
    Script& operator=(const Script&) = delete;
    ~Script();

    /// No descriptor unless stdin is a pipe.
    Descriptor& input();
    /// Replaces `bytes` with the next output. They are empty at its end, which comes when stdout
    /// closes, or when the script has exited and what it wrote has been read.
    Task<> read(std::string& bytes);
    /// Makes the script's next write fail.
    void close_output();
    /// The exit status, if it comes within a moment. The caller then reports it.
    Task<std::optional<ExitStatus>> wait_briefly();
    /// The script may go on for `timeout`, and its background jobs for ever. An input() that is
    /// still open stays so, or the script would take part of an upload for the whole.
    void let_finish(Duration timeout);

private:
    struct Run;

    static Task<> retire(std::unique_ptr<Run> run);

    std::unique_ptr<Run> run_;
};

}  // namespace foregate::cgi
