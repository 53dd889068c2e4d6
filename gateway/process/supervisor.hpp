#pragma once

#include <initializer_list>
#include <list>

#include "foregate/gateway/process/crew.hpp"

namespace foregate {

/// Tends crews from one thread. It uses poll() and no Loop, so a fork inherits no io_context.
class Supervisor {
public:
    /// Starts a crew. Throws if it cannot be started.
    Crew& hire(Crew::Plan plan);

    /// Waits until a crew needs tending, one of `fds` is readable, or the deadline. Then tends.
    void step(std::initializer_list<int> fds, Time deadline = never);
    /// Signals every process, and kills those that remain after a moment.
    void shut_down(int signal);

private:
    std::list<Crew> crews_;
};

}  // namespace foregate
