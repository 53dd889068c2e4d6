// A request head is read in two steps. HeadScanner finds its end as bytes arrive, looking at each
// byte once and enforcing the limits. parse_head() then reads the whole head in one pass.
#pragma once

#include <cstddef>
#include <string_view>

#include "foregate/protocols/http/request.hpp"

namespace foregate::http1 {

inline constexpr std::size_t max_target = std::size_t{16} << 10;
inline constexpr std::size_t max_head = std::size_t{64} << 10;
inline constexpr std::size_t max_fields = 200;

class HeadScanner {
public:
    /// `bytes` is all that has arrived, from the request line on. Returns the size of the head,
    /// or 0 until it is whole. Throws HttpError.
    std::size_t scan(std::string_view bytes);
    [[nodiscard]] std::size_t lines() const { return lines_; }

private:
    std::size_t scanned_ = 0;
    std::size_t line_start_ = 0;
    std::size_t lines_ = 0;
};

/// What a head says about its connection.
struct Framing {
    bool chunked = false;
    bool keep_alive = false;
    bool expects_continue = false;
};

/// Fills `request` from the head in its `storage`, which a HeadScanner has accepted.
/// Throws HttpError.
Framing parse_head(Request& request);

}  // namespace foregate::http1
