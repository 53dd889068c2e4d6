#pragma once

#include <thread>
#include <vector>

namespace foregate {

class Loop;

/// Starts a thread that logs each event that holds one of `loops` for over a second.
std::jthread start_watchdog(std::vector<const Loop*> loops);

}  // namespace foregate
