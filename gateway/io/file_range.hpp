#pragma once

#include <cstdint>
#include <memory>

#include "foregate/gateway/io/task.hpp"
#include "foregate/gateway/io/unique_fd.hpp"

namespace foregate {

/// Part of an open file, to be sent without being read.
struct FileRange {
    std::shared_ptr<const UniqueFd> file;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

/// Brings `range` into the page cache, off the loop, unless it is there. Errors are left for the
/// read that follows.
Task<> page_in(const FileRange& range);

}  // namespace foregate
