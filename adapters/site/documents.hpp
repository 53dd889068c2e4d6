#pragma once

#include <set>

#include "foregate/gateway/files/bounded_map.hpp"
#include "foregate/gateway/files/open_file.hpp"
#include "foregate/gateway/settings.hpp"

namespace foregate::site {

/// A site's files that may be sent. What it keeps of one is used only while the file's status,
/// which the caller has just read, is unchanged. Any thread may use it, and it may call
/// leave_loop().
class Documents {
public:
    struct Document {
        std::shared_ptr<const files::OpenFile> file;  // Null if it must not be sent.
        std::string_view coding;                      // That of a precompressed sibling.
        bool has_siblings = false;
    };

    /// Neither this file nor a copy beside it is sent from now on.
    void keep_private(const std::string& path);
    /// With a `request`, it gives the best sibling that the client accepts.
    Document open(const std::string& path, const files::Status& status, const Request* request);

private:
    struct Entry {
        files::Status status;
        Time trusted_until;  // For what it says of other files.
        bool is_public = false;
        bool has_siblings = false;
        std::shared_ptr<const files::OpenFile> small_file;
    };

    Entry look_up(const std::string& path, const files::Status& status);
    bool is_public(std::string path, std::optional<files::Status> status);
    bool is_private(const files::Status& status);

    files::BoundedMap<Entry> entries_{std::size_t{16} << 20U};
    std::mutex mutex_;
    std::set<std::string> private_;
};

}  // namespace foregate::site
