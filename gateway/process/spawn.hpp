#pragma once

#include <array>
#include <string>
#include <vector>

#include "foregate/gateway/process/child.hpp"
#include "foregate/gateway/process/identity.hpp"

namespace foregate {

struct Command {
    std::vector<std::string> arguments;    // The first is the program's path.
    std::vector<std::string> environment;  // Each is NAME=value.
    std::string folder;
    std::array<int, 3> stdio{0, 1, 2};
    std::array<int, 2> extra{-1, -1};  // Those that it has become descriptors 3 and 4.
    std::optional<Identity> identity;
};

/// Starts a program in a process group of its own, with those descriptors only, default signal
/// handling and the descriptor limit that we began with. It gets TERM if this thread ends first.
/// Throws std::system_error.
Child spawn(const Command& command);

/// Raises this process's limit on descriptors as far as it may, and returns it.
unsigned raise_descriptor_limit();

}  // namespace foregate
