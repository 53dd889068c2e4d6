#include "foregate/gateway/io/frames.hpp"

#include <array>
#include <new>
#include <utility>

namespace foregate::detail {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr unsigned most_kept = 0;  // A frame that is kept would hide a use after its end.
#else
constexpr unsigned most_kept = 128;
#endif

// Sizes are rounded as malloc would round them, so nothing is wasted.
constexpr std::size_t step = 16;
constexpr std::size_t shelf_of(std::size_t size) { return (size + 7) / step; }
constexpr std::size_t size_on(std::size_t shelf) { return (shelf * step) + 8; }

struct Shelf {
    Shelf() = default;
    Shelf(const Shelf&) = delete;
    Shelf& operator=(const Shelf&) = delete;
    ~Shelf() {
        while (count > 0) ::operator delete(take());
        count = most_kept;  // A frame may outlive its thread's shelves.
    }

    void* take() {
        --count;
        return std::exchange(top, *static_cast<void**>(top));
    }

    void* top = nullptr;  // Each frame begins with the address of the next.
    unsigned count = 0;
};

thread_local std::array<Shelf, 64> shelves;

}  // namespace

void* allocate_frame(std::size_t size) {
    const std::size_t index = shelf_of(size);
    if (index < shelves.size() && shelves[index].top != nullptr) return shelves[index].take();
    return ::operator new(size_on(index));
}

void free_frame(void* frame, std::size_t size) noexcept {
    const std::size_t index = shelf_of(size);
    if (index >= shelves.size() || shelves[index].count == most_kept) {
        ::operator delete(frame);
        return;
    }
    *static_cast<void**>(frame) = std::exchange(shelves[index].top, frame);
    ++shelves[index].count;
}

}  // namespace foregate::detail
