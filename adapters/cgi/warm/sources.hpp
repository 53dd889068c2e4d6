#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace foregate::cgi::warm {

/// The files and folders that a warm interpreter was made from, as they were then. A path may be
/// of something that is missing. Making one, and unchanged(), can block.
class Sources {
public:
    /// The time that a file would get if it were changed now, in nanoseconds.
    static std::int64_t file_time();

    explicit Sources(const std::vector<std::string>& paths);

    /// Whether any had changed between that time and our look, so that what was read is unknown.
    [[nodiscard]] bool changed_since(std::int64_t time) const;
    [[nodiscard]] bool unchanged() const;

private:
    struct Stamp {
        static Stamp of(const std::string& path);
        bool operator==(const Stamp&) const = default;

        std::int64_t changed = 0;
        std::int64_t size = 0;
        std::uint64_t inode = 0;
    };

    std::vector<std::pair<std::string, Stamp>> stamps_;
};

}  // namespace foregate::cgi::warm
