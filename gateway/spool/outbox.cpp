#include "foregate/gateway/spool/outbox.hpp"

namespace foregate {
namespace {

// Space comes back a file at a time, so a long download never holds much more than its allowance.
constexpr std::uint64_t max_spill_file = Outbox::allowance / 8;

}  // namespace

bool Outbox::append(std::string_view bytes) {
    if (files_.empty() && memory_.size() + bytes.size() <= spool_memory) {
        memory_ += bytes;
        return true;
    }
    return size() + bytes.size() <= allowance && spill(bytes);
}

bool Outbox::spill(std::string_view bytes) {
    std::shared_ptr<SpoolFile> file = newest_spill_.lock();
    if (!file || file->size() >= max_spill_file) {
        newest_spill_ = file = std::make_shared<SpoolFile>(spool_);
    }
    const std::uint64_t offset = file->size();
    if (!file->append(bytes)) return false;
    append({.file = {file, &file->fd()}, .offset = offset, .size = bytes.size()});
    return true;
}

void Outbox::append(FileRange range) {
    if (range.size == 0) return;
    file_bytes_ += range.size;
    const bool continues_last = !files_.empty() && files_.back().file == range.file &&
                                files_.back().offset + files_.back().size == range.offset;
    if (continues_last) {
        files_.back().size += range.size;
    } else {
        files_.push_back(std::move(range));
    }
}

FileRange Outbox::take_file() {
    FileRange range = std::move(files_.front());
    files_.pop_front();
    file_bytes_ -= range.size;
    taken_ += range.size;
    return range;
}

void Outbox::clear() {
    memory_.clear();
    files_.clear();
    file_bytes_ = 0;
}

}  // namespace foregate
