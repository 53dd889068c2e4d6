#include "foregate/adapters/files/walk.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/io/unique_fd.hpp"
#include "foregate/protocols/ascii.hpp"

namespace foregate::files {
namespace {

// Whether the kernel can answer for `path` from memory. One that cannot tell counts as cold.
bool is_cached(const std::string& path) {
    open_how how{.flags = O_PATH | O_CLOEXEC, .mode = 0, .resolve = RESOLVE_CACHED};
    const UniqueFd found(
        static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
    return found || errno == ENOENT || errno == ENOTDIR;
}

std::optional<Found> descend(Found found, std::string_view path) {
    for (struct stat status{}; ::stat(found.file.c_str(), &status) == 0;) {
        found.mode = status.st_mode;
        if (S_ISREG(found.mode)) return found;
        const std::string_view rest = path.substr(found.name_size);
        const std::string_view segment = rest.substr(0, rest.find('/', 1));
        if (segment.size() <= 1 || (segment[1] == '.' && segment != "/.well-known")) break;
        found.file += segment;
        found.name_size += segment.size();
    }
    return std::nullopt;
}

}  // namespace

Task<std::optional<Found>> walk(const std::string& root, const Request& request) {
    const Found top{.file = root, .name_size = request.mount_size, .mode = 0};
    const std::string_view path = request.path.text();
    if (is_cached(ascii::concat(root, path.substr(top.name_size)))) co_return descend(top, path);

    const auto found = std::make_shared<std::optional<Found>>();
    std::function<void()> search = [found, top, kept = std::string(path)] {
        *found = descend(top, kept);
    };
    co_await Loop::current().run_blocking(std::move(search));
    co_return *found;
}

}  // namespace foregate::files
