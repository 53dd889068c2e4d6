#include "foregate/gateway/files/status.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <array>

#include "foregate/gateway/io/off_loop.hpp"
#include "foregate/gateway/io/unique_fd.hpp"
#include "foregate/gateway/log.hpp"
#include "foregate/protocols/http/error.hpp"

namespace foregate::files {
namespace {

using namespace std::chrono_literals;

std::int64_t nanoseconds(const timespec& time) {
    constexpr std::int64_t most_seconds = INT64_MAX / 1'000'000'000 - 1;
    return (std::clamp(time.tv_sec, -most_seconds, most_seconds) * 1'000'000'000) + time.tv_nsec;
}

bool is_absent(int error) {
    return error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG || error == ELOOP;
}

// Whether the kernel can answer for `path` from memory. One that cannot tell counts as cold.
bool is_cached(const std::string& path) {
    open_how how{.flags = O_PATH | O_CLOEXEC, .mode = 0, .resolve = RESOLVE_CACHED};
    const UniqueFd found(
        static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
    return found || is_absent(errno);
}

// A path that was looked up in this same second is still cached, which saves asking.
void leave_loop_if_cold(const std::string& path, std::size_t hash) {
    static std::array<std::atomic<std::size_t>, 1024> recent;
    const std::size_t mark = hash + static_cast<std::size_t>(std::time(nullptr));
    std::atomic<std::size_t>& slot = recent.at(hash % recent.size());
    if (slot.load(std::memory_order_relaxed) == mark) return;
    if (Loop::is_this_thread() && !is_cached(path)) leave_loop();
    slot.store(mark, std::memory_order_relaxed);
}

std::optional<Status> ask_kernel(const std::string& path, std::size_t hash) {
    leave_loop_if_cold(path, hash);
    if (struct stat found{}; ::stat(path.c_str(), &found) == 0) return Status::of(found);
    const int error = errno;
    if (is_absent(error)) return std::nullopt;
    if (error != EACCES) throw HttpError(500, path, ": ", error_text(error));
    static log::Throttle throttle;
    if (throttle.allows()) log::error(path, ": this user may not enter a folder above it");
    throw HttpError(403);
}

struct Lookup {
    Time event;
    std::string path;
    std::optional<Status> status;
};

thread_local bool lookups_are_shared = false;

}  // namespace

Status Status::of(const struct stat& status) {
    return {.device = status.st_dev,
            .inode = status.st_ino,
            .size = static_cast<std::uint64_t>(status.st_size),
            .modified = nanoseconds(status.st_mtim),
            .changed = nanoseconds(status.st_ctim),
            .mode = status.st_mode};
}

bool Status::has_settled() const {
    const auto age = std::chrono::system_clock::now().time_since_epoch() - changed * 1ns;
    return age > 2s;  // The coarsest file systems count in twos.
}

std::optional<Status> status(const std::string& path) {
    const std::size_t hash = std::hash<std::string>()(path);
    if (!lookups_are_shared) return ask_kernel(path, hash);
    thread_local std::array<Lookup, 64> lookups;
    Lookup& lookup = lookups.at(hash % lookups.size());
    if (const Time event = Loop::current().now(); lookup.event != event || lookup.path != path) {
        lookup.status = ask_kernel(path, hash);
        lookup.path = path;
        lookup.event = event;
    }
    return lookup.status;
}

SharedLookups::SharedLookups() { lookups_are_shared = Loop::is_this_thread(); }
SharedLookups::~SharedLookups() { lookups_are_shared = false; }

}  // namespace foregate::files
