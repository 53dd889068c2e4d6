// An app may fork without exec, as multiprocessing does. If its child kept our sockets, closing
// them would end no connection, and the port would stay bound after we had gone.
#pragma once

namespace foregate::fork_guard {

/// In any fork from now on, `fd` is /dev/null.
void add(int fd);
/// Call it before `fd` is closed.
void remove(int fd) noexcept;

}  // namespace foregate::fork_guard
