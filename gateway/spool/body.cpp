#include "foregate/gateway/spool/body.hpp"

#include <sys/mman.h>

#include "foregate/gateway/io/file_range.hpp"
#include "foregate/gateway/io/pipe.hpp"

namespace foregate {
namespace {

constexpr std::size_t tiny_body = 4096;

}  // namespace

bool Body::has_memory_for(std::size_t size) const {
    const bool is_crowded = spool_->uploads_in_memory_ >= upload_memory;
    return !file_ && memory_.size() + size <= (is_crowded ? tiny_body : spool_memory);
}

bool Body::append(std::string_view bytes) {
    if (has_memory_for(bytes.size())) {
        memory_ += bytes;
        spool_->uploads_in_memory_ += bytes.size();
        return true;
    }
    if (!file_) {
        spool_->uploads_in_memory_ -= memory_.size();
        if (!file_.emplace(spool_).append(std::exchange(memory_, {}))) return false;
    }
    return file_->append(bytes);
}

std::string_view Body::read(std::uint64_t offset, std::string& buffer) const {
    if (!file_) return std::string_view(memory_).substr(offset);
    buffer.resize(std::min<std::uint64_t>(spool_memory, size() - offset));
    const ssize_t size = checked(
        ::pread(file_->fd().get(), buffer.data(), buffer.size(), static_cast<off_t>(offset)),
        "reading the spool");
    return {buffer.data(), static_cast<std::size_t>(size)};
}

Task<std::string> Body::fetch(std::uint64_t offset) const {
    std::string buffer;
    if (!file_) co_return std::string(read(offset, buffer));
    const FileRange next{.file = {shared_from_this(), &file_->fd()},
                         .offset = offset,
                         .size = std::min<std::uint64_t>(spool_memory, size() - offset)};
    co_await page_in(next);
    buffer.resize(read(offset, buffer).size());
    co_return buffer;
}

UniqueFd Body::open() const {
    if (file_) {
        ::lseek(file_->fd().get(), 0, SEEK_SET);  // Copies share one position.
        return duplicate(file_->fd().get());
    }
    UniqueFd file(checked(::memfd_create("body", MFD_CLOEXEC), "making a file for the body"));
    const ssize_t written = ::pwrite(file.get(), memory_.data(), memory_.size(), 0);
    if (std::cmp_not_equal(written, memory_.size())) {
        throw std::system_error(written < 0 ? errno : ENOSPC, std::generic_category(),
                                "writing the body");
    }
    return file;
}

}  // namespace foregate
