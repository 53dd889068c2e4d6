#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

namespace foregate::files {

/// What stat() says of a file. Two are equal for as long as it is unchanged.
struct Status {
    static Status of(const struct stat& status);

    [[nodiscard]] bool is_file() const { return S_ISREG(mode); }
    [[nodiscard]] bool is_folder() const { return S_ISDIR(mode); }
    [[nodiscard]] bool is_executable() const { return (mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0; }
    [[nodiscard]] bool is_same_file(const Status& other) const {
        return device == other.device && inode == other.inode;
    }
    /// False while a further change could fall in the same tick of its clock, and so not show.
    [[nodiscard]] bool has_settled() const;
    bool operator==(const Status&) const = default;

    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::int64_t modified = 0;  // These two are in nanoseconds.
    std::int64_t changed = 0;
    mode_t mode = 0;
};

/// Follows links, and gives nothing if there is no such file. It calls leave_loop() unless the
/// kernel has the answer in memory. Throws HttpError if it cannot tell.
std::optional<Status> status(const std::string& path);

/// While one lives, status() answers from what it has learnt earlier in the same event of this
/// loop. That is as fresh as asking again for a request that had arrived before the event began.
class SharedLookups {
public:
    SharedLookups();
    SharedLookups(const SharedLookups&) = delete;
    SharedLookups& operator=(const SharedLookups&) = delete;
    ~SharedLookups();
};

}  // namespace foregate::files
