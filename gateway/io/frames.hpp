// Memory for coroutine frames. A poll begins and ends dozens of like frames at once, which is more
// than malloc keeps at hand, so each thread keeps some of each size.
#pragma once

#include <cstddef>

namespace foregate::detail {

void* allocate_frame(std::size_t size);
void free_frame(void* frame, std::size_t size) noexcept;

}  // namespace foregate::detail
