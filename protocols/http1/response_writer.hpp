#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

#include "foregate/protocols/http/request.hpp"
#include "foregate/protocols/http/response_head.hpp"

namespace foregate::http1 {

inline constexpr std::string_view continue_response = "HTTP/1.1 100 Continue\r\n\r\n";

/// Frames one response (RFC 9112 §6), by appending to a buffer that the caller sends.
class ResponseWriter {
public:
    /// `has_body` is false for HEAD, 204 and 304. `keep_alive` is what the connection could do.
    ResponseWriter(const ResponseHead& head, Version version, bool has_body, bool keep_alive);

    void write_head(std::string& out, std::time_t now) const;
    /// These two go around each run of body bytes, which is never empty.
    void begin_run(std::string& out, std::uint64_t size) const;
    void end_run(std::string& out) const;
    void end_body(std::string& out) const;

    [[nodiscard]] bool keeps_alive() const { return keep_alive_; }
    /// Whether a plain close would look like the end of the body.
    [[nodiscard]] bool ends_by_close() const { return delimiter_ == Delimiter::close; }

private:
    enum class Delimiter : std::uint8_t { length, chunks, close };

    const ResponseHead& head_;
    Version version_;
    Delimiter delimiter_ = Delimiter::length;
    bool keep_alive_;
};

}  // namespace foregate::http1
