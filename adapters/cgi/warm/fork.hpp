#pragma once

#include "foregate/adapters/cgi/process.hpp"
#include "foregate/adapters/cgi/warm/interpreter.hpp"

namespace foregate::cgi::warm {

/// Runs the script of `cold` in a fork of `interpreter`. Gives null if it has not run, and will
/// not, so that it can be started cold. `cold` must last until the task ends.
Task<std::unique_ptr<Process>> fork_process(std::shared_ptr<Interpreter> interpreter,
                                            const Command& cold);

}  // namespace foregate::cgi::warm
