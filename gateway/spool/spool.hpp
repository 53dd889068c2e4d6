// Bodies wait in memory while they are small, and then in files with no name.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "foregate/gateway/io/unique_fd.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate {

/// The most of one body that waits in memory.
inline constexpr std::size_t spool_memory = std::size_t{256} << 10;

/// Once a worker's uploads hold this much memory, only tiny ones stay out of files.
inline constexpr std::size_t upload_memory = std::size_t{32} << 20;

/// A worker's disk space for bodies. Any thread may use it.
class Spool {
public:
    Spool(std::filesystem::path folder, std::uint64_t capacity)
        : folder_(std::move(folder)), capacity_(capacity) {}

    /// Throws std::system_error if this process cannot make files in the folder.
    void check_writable() const;

private:
    friend class Body;
    friend class SpoolFile;

    [[nodiscard]] UniqueFd make_file() const;

    std::filesystem::path folder_;
    std::uint64_t capacity_;
    std::atomic<std::uint64_t> used_ = 0;
    std::atomic<std::size_t> uploads_in_memory_ = 0;
    log::Throttle full_warning_;
};

/// A file that only grows, and counts against its spool until it is destroyed.
class SpoolFile {
public:
    explicit SpoolFile(std::shared_ptr<Spool> spool) : spool_(std::move(spool)) {}
    SpoolFile(const SpoolFile&) = delete;
    SpoolFile& operator=(const SpoolFile&) = delete;
    ~SpoolFile();

    /// Appends all of `bytes`, or none if the spool or the disk is full.
    [[nodiscard]] bool append(std::string_view bytes);

    [[nodiscard]] const UniqueFd& fd() const { return fd_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }

private:
    void write_at_end(std::string_view bytes);

    std::shared_ptr<Spool> spool_;
    UniqueFd fd_;
    std::uint64_t size_ = 0;
};

}  // namespace foregate
