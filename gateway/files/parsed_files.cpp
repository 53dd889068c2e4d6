#include "foregate/gateway/files/parsed_files.hpp"

#include <fcntl.h>

#include "foregate/gateway/io/off_loop.hpp"
#include "foregate/gateway/io/unique_fd.hpp"

namespace foregate::files {

std::string read_text(const std::string& path) {
    constexpr std::uint64_t largest = std::uint64_t{16} << 20U;
    leave_loop();
    const UniqueFd file(
        checked(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "opening it"));
    struct stat found{};
    checked(::fstat(file.get(), &found), "reading it");
    const Status status = Status::of(found);
    if (!status.is_file() || status.size > largest) {
        throw std::system_error(std::make_error_code(std::errc::invalid_argument),
                                "it is not a file of up to 16 MiB");
    }
    std::string text(status.size, '\0');
    const ssize_t size = checked(::read(file.get(), text.data(), text.size()), "reading it");
    text.resize(static_cast<std::size_t>(size));
    return text;
}

}  // namespace foregate::files
