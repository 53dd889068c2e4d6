// A warm interpreter answers each message on its descriptor 3 with one message, in order.
//
//   The gateway says                                    The interpreter answers
//   script \0 request prefixes \0 numbers \0 lesson     preloaded \0 refused \0 source \0 ...
//   "fork", with stdin, stdout, stderr and a pipe       the pid, which leads a process group
//   that pid, once the process has exited               its wait status \n lesson
//
// A fork waits for its request's variables on the pipe, and exits if they do not come whole. So the
// interpreter never holds a request's data, and no script runs that the gateway does not know of.
// A lesson is lines about what scripts have loaded. An interpreter does not change once it is
// ready: its lesson is for a successor. When the socket closes, it ends its forks and exits.
#pragma once

#include <deque>
#include <span>

#include "foregate/adapters/cgi/warm/recipe.hpp"
#include "foregate/gateway/io/descriptor.hpp"

namespace foregate::cgi::warm {

/// Our side of one warm interpreter. It belongs to a loop, which reaps it after this has gone.
class Interpreter {
public:
    /// Throws std::system_error.
    Interpreter(const Recipe& recipe, std::string_view lesson);
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter();

    /// Waits until it is ready, and gives the paths that it was made from. Throws
    /// std::runtime_error with the reason if it cannot serve.
    Task<std::vector<std::string>> start();
    /// Nothing if it has ended or is swamped. The descriptors are needed only until the task waits.
    Task<std::optional<pid_t>> fork(std::array<int, 4> descriptors);
    /// For a fork that has exited. If the interpreter has gone, the status counts as clean.
    Task<ExitStatus> reap(pid_t pid);
    /// Waits until a script has loaded something that a successor could preload.
    Task<std::string> lesson();

    [[nodiscard]] bool has_ended() const { return !socket_; }
    /// What it has preloaded, and what it would not, for the log.
    [[nodiscard]] const std::string& summary() const { return summary_; }

private:
    struct Answer {
        std::optional<std::string> text;
        Condition came;
    };

    Task<std::optional<std::string>> ask(std::string message, std::span<const int> descriptors,
                                         Duration patience);
    Task<> listen();
    void end();

    Descriptor socket_;
    Descriptor output_;
    pid_t pid_ = 0;
    std::string settings_;
    std::string summary_;
    std::string lesson_;
    Condition taught_;
    std::deque<std::shared_ptr<Answer>> awaited_;
    std::shared_ptr<Condition> released_ = std::make_shared<Condition>();
    Task<> listener_;
};

}  // namespace foregate::cgi::warm
