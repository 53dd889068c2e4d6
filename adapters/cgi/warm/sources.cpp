#include "foregate/adapters/cgi/warm/sources.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>

namespace foregate::cgi::warm {
namespace {

constexpr std::int64_t second = 1'000'000'000;

std::int64_t nanoseconds(const timespec& time) { return (time.tv_sec * second) + time.tv_nsec; }

}  // namespace

std::int64_t Sources::file_time() {
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds(now);
}

// Not the time of modification, which rsync and tar set back.
Sources::Stamp Sources::Stamp::of(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return {};
    return {.changed = nanoseconds(status.st_ctim), .size = status.st_size, .inode = status.st_ino};
}

Sources::Sources(const std::vector<std::string>& paths) {
    stamps_.reserve(paths.size());
    for (const std::string& path : paths) stamps_.emplace_back(path, Stamp::of(path));
}

bool Sources::changed_since(std::int64_t time) const {
    const std::int64_t future = file_time() + second;  // Beyond it, a clock has been wrong.
    return std::ranges::any_of(stamps_, [&](const auto& entry) {
        return entry.second.changed >= time && entry.second.changed < future;
    });
}

bool Sources::unchanged() const {
    return std::ranges::all_of(
        stamps_, [](const auto& entry) { return Stamp::of(entry.first) == entry.second; });
}

}  // namespace foregate::cgi::warm
