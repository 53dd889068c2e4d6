#include "foregate/gateway/process/identity.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "foregate/gateway/settings.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): look-ups happen once, before any thread of ours exists

namespace foregate {
namespace {

gid_t look_up_group(const std::string& name) {
    if (const group* entry = ::getgrnam(name.c_str())) return entry->gr_gid;
    if (const auto number = ascii::parse_decimal<gid_t>(name)) return *number;
    throw SettingError("group", "there is no group \"", name, "\"");
}

Identity look_up_user(const std::string& name, std::optional<gid_t> group) {
    const auto number = ascii::parse_decimal<uid_t>(name);
    const passwd* entry = number ? ::getpwuid(*number) : ::getpwnam(name.c_str());
    if (entry == nullptr) {
        if (!number) throw SettingError("user", "there is no user \"", name, "\"");
        // A bare number is usual in containers.
        return {.user = *number, .group = group.value_or(*number), .groups = {}};
    }
    Identity identity{.user = entry->pw_uid, .group = group.value_or(entry->pw_gid), .groups = {}};
    int count = NGROUPS_MAX;
    identity.groups.resize(NGROUPS_MAX);
    ::getgrouplist(entry->pw_name, identity.group, identity.groups.data(), &count);
    identity.groups.resize(static_cast<std::size_t>(count));
    identity.groups.shrink_to_fit();
    return identity;
}

}  // namespace

std::optional<Identity> Identity::look_up(const std::string& user, const std::string& group) {
    if (user.empty() && group.empty()) return std::nullopt;
    std::optional<gid_t> group_id;
    if (!group.empty()) group_id = look_up_group(group);
    Identity identity = look_up_user(user.empty() ? std::to_string(::geteuid()) : user, group_id);
    if (identity.user == ::geteuid() && identity.group == ::getegid()) return std::nullopt;
    if (::geteuid() != 0) {
        throw SettingError(user.empty() ? "group" : "user", "only root can change it");
    }
    return identity;
}

bool Identity::assume() const {
    // The C library's wrappers signal every thread, which after vfork means the parent's.
    return ::syscall(SYS_setgroups, groups.size(), groups.data()) == 0 &&
           ::syscall(SYS_setresgid, group, group, group) == 0 &&
           ::syscall(SYS_setresuid, user, user, user) == 0;
}

}  // namespace foregate

// NOLINTEND(concurrency-mt-unsafe)
