#pragma once

#include <list>
#include <string>

#include "foregate/gateway/io/file_range.hpp"
#include "foregate/gateway/spool/spool.hpp"

namespace foregate {

/// The response body that a backend has produced and its client has yet to take: bytes in memory,
/// and after them ranges of files.
class Outbox {
public:
    /// How far a backend may run ahead of its client.
    static constexpr std::uint64_t allowance = std::uint64_t{64} << 20;

    explicit Outbox(const std::shared_ptr<Spool>& spool) : spool_(spool) {}

    /// Takes all of `bytes`, or none. An empty outbox always takes up to spool_memory.
    [[nodiscard]] bool append(std::string_view bytes);
    void append(FileRange range);

    [[nodiscard]] bool empty() const { return memory_.empty() && files_.empty(); }
    [[nodiscard]] std::uint64_t size() const { return memory_.size() + file_bytes_; }
    /// How many bytes have been taken out, in all.
    [[nodiscard]] std::uint64_t taken() const { return taken_; }

    /// What comes first. If it is empty, take_file() does.
    [[nodiscard]] std::string_view memory() const { return memory_; }
    void drop_memory() {
        taken_ += memory_.size();
        memory_.clear();
    }
    /// Frees the room that it no longer uses.
    void shrink() { memory_.shrink_to_fit(); }
    FileRange take_file();
    void clear();

private:
    bool spill(std::string_view bytes);

    const std::shared_ptr<Spool>& spool_;
    std::string memory_;
    std::list<FileRange> files_;
    std::uint64_t file_bytes_ = 0;
    std::uint64_t taken_ = 0;
    std::weak_ptr<SpoolFile> newest_spill_;  // Its ranges own it, so it goes once they are sent.
};

}  // namespace foregate
