#pragma once

#include <functional>
#include <memory>
#include <system_error>

#include "foregate/gateway/files/bounded_map.hpp"
#include "foregate/gateway/files/status.hpp"
#include "foregate/gateway/io/timer.hpp"

namespace foregate::files {

/// The text of a file of settings, off the loop. Throws std::system_error.
std::string read_text(const std::string& path);

/// Files that are parsed once, and again within a second of an edit. Any thread may use it.
template <class Parsed>
class ParsedFiles {
public:
    using Result = std::shared_ptr<const Parsed>;

    /// What `load` throws is not kept, so it is tried again.
    explicit ParsedFiles(std::function<Result(const std::string& path)> load)
        : load_(std::move(load)) {}

    /// Null if there is no such file. A new `era` has it looked at again at once. It may call
    /// leave_loop().
    Result get(const std::string& path, std::uint64_t era = 0) {
        constexpr Duration trusted_for = std::chrono::milliseconds(500);
        const Time now = Clock::now();
        Entry entry = entries_.find(path).value_or(Entry());
        if (now < entry.trusted_until && entry.era == era) return std::move(entry.parsed);

        const std::optional<Status> found = status(path);
        if (!found) {
            entry.parsed = nullptr;
        } else if (found != entry.settled) {
            entry.parsed = load_(path);
        }
        entry.settled = found && found->has_settled() ? found : std::nullopt;
        entry.trusted_until = now + trusted_for;
        entry.era = era;
        entries_.put(path, entry, found ? found->size : 0);
        return std::move(entry.parsed);
    }

private:
    struct Entry {
        Result parsed;
        std::optional<Status> settled;
        Time trusted_until;
        std::uint64_t era = 0;
    };

    std::function<Result(const std::string&)> load_;
    BoundedMap<Entry> entries_{std::size_t{4} << 20U};
};

}  // namespace foregate::files
