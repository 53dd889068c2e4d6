#include "foregate/gateway/spool/body.hpp"

#include <sys/mman.h>

#include "foregate/gateway/io/pipe.hpp"

namespace foregate {
namespace {

constexpr std::size_t tiny_body = 4096;

}  // namespace

bool Body::append(std::string_view bytes) {
    if (!file_) {
        const bool is_crowded = spool_->uploads_in_memory_ >= upload_memory;
        if (memory_.size() + bytes.size() <= (is_crowded ? tiny_body : spool_memory)) {
            memory_ += bytes;
            spool_->uploads_in_memory_ += bytes.size();
            return true;
        }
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

UniqueFd Body::open() const {
    if (file_) return duplicate(file_->fd().get());
    UniqueFd file(checked(::memfd_create("body", MFD_CLOEXEC), "making a file for the body"));
    const ssize_t written = ::pwrite(file.get(), memory_.data(), memory_.size(), 0);
    if (std::cmp_not_equal(written, memory_.size())) {
        throw std::system_error(written < 0 ? errno : ENOSPC, std::generic_category(),
                                "writing the body");
    }
    return file;
}

}  // namespace foregate
