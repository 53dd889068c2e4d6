#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "foregate/gateway/io/task.hpp"
#include "foregate/protocols/http/request.hpp"

namespace foregate::files {

struct Found {
    std::string file;
    std::size_t name_size;  // How much of the request's path names it.
    mode_t mode;
};

/// Follows what is after a request's mount down from `root`, to the first regular file. A Path
/// has no dot segments, so it cannot climb out. Dotfiles other than `.well-known` are not found.
/// `root` may itself be the file. Names that the kernel has not cached are looked up off the loop.
Task<std::optional<Found>> walk(const std::string& root, const Request& request);

}  // namespace foregate::files
