#pragma once

#include <sys/mman.h>

#include <memory>
#include <new>
#include <span>

namespace foregate {

/// An array of zeroed atomics that this process shares with those that it forks.
template <class Atomic>
class SharedMemory : public std::span<Atomic> {
public:
    static_assert(Atomic::is_always_lock_free);

    explicit SharedMemory(std::size_t count) : std::span<Atomic>(map(count), count) {}
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;
    ~SharedMemory() { ::munmap(this->data(), this->size_bytes()); }

private:
    static Atomic* map(std::size_t count) {
        void* memory = ::mmap(nullptr, count * sizeof(Atomic), PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) throw std::bad_alloc();
        std::uninitialized_value_construct_n(static_cast<Atomic*>(memory), count);
        return static_cast<Atomic*>(memory);
    }
};

}  // namespace foregate
