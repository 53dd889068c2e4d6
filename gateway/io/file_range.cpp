#include "foregate/gateway/io/file_range.hpp"

#include <sys/uio.h>

#include "foregate/gateway/io/loop.hpp"

namespace foregate {
namespace {

// A file system that cannot tell counts as cold.
bool is_cached(int fd, std::uint64_t offset) {
    char byte = 0;
    const iovec space{.iov_base = &byte, .iov_len = 1};
    return ::preadv2(fd, &space, 1, static_cast<off_t>(offset), RWF_NOWAIT) >= 0;
}

void read_through(const FileRange& range) {
    std::vector<char> buffer(std::min<std::uint64_t>(range.size, 128U << 10U));
    for (std::uint64_t done = 0; done < range.size; done += buffer.size()) {
        const auto offset = static_cast<off_t>(range.offset + done);
        if (::pread(range.file->get(), buffer.data(), buffer.size(), offset) <= 0) return;
    }
}

}  // namespace

Task<> page_in(const FileRange& range) {
    // Pages come and go in runs, so the two ends speak for the rest.
    const int fd = range.file->get();
    if (range.size == 0) co_return;
    if (is_cached(fd, range.offset + range.size - 1) && is_cached(fd, range.offset)) co_return;
    std::function<void()> read = [range] { read_through(range); };
    co_await Loop::current().run_blocking(std::move(read));
}

}  // namespace foregate
