// Which part of a representation, if any, a request gets (RFC 9110 §12.5.3, §13, §14).
#pragma once

#include <ctime>

#include "foregate/protocols/http/request.hpp"

namespace foregate {

struct Validators {
    std::string etag;  // With its quotes.
    std::time_t modified = 0;
};

struct ByteRange {
    std::uint64_t offset;
    std::uint64_t size;
    bool operator==(const ByteRange&) const = default;
};

struct Selection {
    unsigned status;                // 200, 206, 304, 412 or 416.
    std::vector<ByteRange> ranges;  // For 206.
};

/// A request for more ranges than this, or for more bytes than there are, gets the whole.
inline constexpr std::size_t max_ranges = 16;

Selection select(const Request& request, std::uint64_t size, const Validators& validators);

/// Whether Accept-Encoding allows a content coding.
bool accepts_coding(const Request& request, std::string_view coding);

}  // namespace foregate
