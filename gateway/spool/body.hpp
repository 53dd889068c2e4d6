#pragma once

#include <optional>
#include <string>

#include "foregate/gateway/io/task.hpp"
#include "foregate/gateway/spool/spool.hpp"

namespace foregate {

/// A request body that is being collected, or has been. It is all in memory or all in one file.
class Body : public std::enable_shared_from_this<Body> {
public:
    explicit Body(std::shared_ptr<Spool> spool) : spool_(std::move(spool)) {}
    Body(const Body&) = delete;
    Body& operator=(const Body&) = delete;
    ~Body() { spool_->uploads_in_memory_ -= memory_.size(); }

    /// False if the spool has no room.
    [[nodiscard]] bool append(std::string_view bytes);
    /// Whether `size` more bytes would stay in memory.
    [[nodiscard]] bool has_memory_for(std::size_t size) const;

    [[nodiscard]] std::uint64_t size() const { return file_ ? file_->size() : memory_.size(); }
    [[nodiscard]] bool in_memory() const { return !file_; }
    /// The next bytes from `offset` on: all of them if in_memory(), else some, put in `buffer`.
    [[nodiscard]] std::string_view read(std::uint64_t offset, std::string& buffer) const;
    /// The same for a loop, which it does not hold up if the file has to come from the disk.
    [[nodiscard]] Task<std::string> fetch(std::uint64_t offset) const;
    /// The body as a file at its start, for one reader at a time.
    [[nodiscard]] UniqueFd open() const;

private:
    std::shared_ptr<Spool> spool_;
    std::string memory_;
    std::optional<SpoolFile> file_;
};

}  // namespace foregate
