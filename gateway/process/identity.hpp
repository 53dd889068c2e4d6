#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace foregate {

/// The user and groups that workers and pools run as.
struct Identity {
    /// Nothing if the settings ask for no change. Throws SettingError.
    static std::optional<Identity> look_up(const std::string& user, const std::string& group);

    /// Changes the calling thread alone, so it is for a child that has only just been forked.
    /// It is async-signal-safe, and sets errno if it fails.
    [[nodiscard]] bool assume() const;

    uid_t user;
    gid_t group;
    std::vector<gid_t> groups;
};

}  // namespace foregate
