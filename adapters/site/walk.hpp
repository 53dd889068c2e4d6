#pragma once

#include <string_view>

#include "foregate/gateway/files/status.hpp"

namespace foregate::site {

/// Where a URL leads.
struct Found {
    std::string file;                     // Up to and with the first name that is not a folder.
    std::optional<files::Status> status;  // Nothing if there is no such file.
    std::size_t name_size;                // How much of the URL names it.

    [[nodiscard]] bool is_file() const { return status && status->is_file(); }
    [[nodiscard]] bool is_folder() const { return status && status->is_folder(); }
};

/// Follows what is after `mount_size` in `url` down from `root`. It is the text of a Path, which
/// has no dot segments, and so cannot climb out. It may call leave_loop().
Found walk(const std::string& root, std::string_view url, std::size_t mount_size);

}  // namespace foregate::site
