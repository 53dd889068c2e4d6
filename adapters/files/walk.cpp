#include "foregate/adapters/files/walk.hpp"

#include <sys/stat.h>

namespace foregate::files {

std::optional<Found> walk(const std::string& root, const Request& request) {
    Found found{.file = root, .name_size = request.mount_size, .mode = 0};
    for (struct stat status{}; ::stat(found.file.c_str(), &status) == 0;) {
        found.mode = status.st_mode;
        if (S_ISREG(found.mode)) return found;
        const std::string_view rest = request.path.text().substr(found.name_size);
        const std::string_view segment = rest.substr(0, rest.find('/', 1));
        if (segment.size() <= 1 || (segment[1] == '.' && segment != "/.well-known")) break;
        found.file += segment;
        found.name_size += segment.size();
    }
    return std::nullopt;
}

}  // namespace foregate::files
