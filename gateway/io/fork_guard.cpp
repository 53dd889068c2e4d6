#include "foregate/gateway/io/fork_guard.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <utility>

namespace foregate::fork_guard {
namespace {

// By descriptor. Only the pages that are used take memory.
std::array<std::atomic<bool>, std::size_t{1} << 20U> guarded;
std::atomic<std::size_t> used_size;

// Not closed: their owners live on in the child, and could close a number that was reused.
void replace_in_child() {
    const int null = ::open("/dev/null", O_RDWR | O_CLOEXEC);
    for (std::size_t fd = 0; fd < used_size; ++fd) {
        if (guarded[fd]) ::dup3(null, static_cast<int>(fd), O_CLOEXEC);
    }
    ::close(null);
}

}  // namespace

void add(int fd) {
    [[maybe_unused]] static const int once = ::pthread_atfork(nullptr, nullptr, replace_in_child);
    const auto index = static_cast<std::size_t>(fd);
    if (index >= guarded.size()) return;
    guarded[index] = true;
    std::size_t size = used_size;
    while (size <= index && !used_size.compare_exchange_weak(size, index + 1)) {
    }
}

void remove(int fd) noexcept {
    if (std::cmp_less(fd, used_size.load())) guarded[static_cast<std::size_t>(fd)] = false;
}

}  // namespace foregate::fork_guard
