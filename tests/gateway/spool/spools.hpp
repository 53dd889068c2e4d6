#pragma once

#include <gtest/gtest.h>

#include "foregate/gateway/spool/outbox.hpp"

namespace foregate::test {

inline std::shared_ptr<Spool> spool_of(std::uint64_t capacity) {
    return std::make_shared<Spool>(testing::TempDir(), capacity);
}

/// A file with no name that holds `bytes`.
inline FileRange file_of(std::string_view bytes) {
    const auto file = std::make_shared<SpoolFile>(spool_of(bytes.size()));
    EXPECT_TRUE(file->append(bytes));
    return {.file = {file, &file->fd()}, .offset = 0, .size = bytes.size()};
}

/// Up to `size` bytes of a file, from `offset` on.
inline std::string read_at(const UniqueFd& file, std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    const ssize_t got = ::pread(file.get(), bytes.data(), size, static_cast<off_t>(offset));
    bytes.resize(static_cast<std::size_t>(checked(got, "pread")));
    return bytes;
}

}  // namespace foregate::test
