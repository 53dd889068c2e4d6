#include "foregate/adapters/site/walk.hpp"

#include "foregate/protocols/ascii.hpp"

namespace foregate::site {

Found walk(const std::string& root, std::string_view url, std::size_t mount_size) {
    Found found{ascii::concat(root, url.substr(mount_size)), std::nullopt, url.size()};
    found.status = files::status(found.file);
    if (found.status) return found;

    found = {root, std::nullopt, mount_size};
    do {
        const std::string_view rest = url.substr(found.name_size);
        const std::string_view segment = rest.substr(0, rest.find('/', 1));
        found.file += segment;
        found.name_size += segment.size();
        found.status = files::status(found.file);
    } while (found.is_folder() && found.name_size < url.size());
    return found;
}

}  // namespace foregate::site
