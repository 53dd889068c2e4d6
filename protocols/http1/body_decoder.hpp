#pragma once

#include <cstdint>
#include <string_view>

namespace foregate::http1 {

/// Finds a body's bytes within its framing (RFC 9112 §6, §7.1). It buffers nothing. Chunk
/// extensions and trailers are checked, limited and dropped.
class BodyDecoder {
public:
    /// An empty body.
    BodyDecoder() = default;
    static BodyDecoder of_length(std::uint64_t length);
    static BodyDecoder chunked();

    /// Consumes `input` up to the end of the next run of body bytes, and returns that run. It is
    /// empty only when `input` is used up or the body is done. Throws HttpError, and once it
    /// has, refuses all further input.
    std::string_view next(std::string_view& input);

    [[nodiscard]] bool done() const { return state_ == State::done; }

private:
    enum class State : std::uint8_t {
        size_start,
        size,
        before_extension,
        extension,
        size_lf,
        data,
        data_cr,
        data_lf,
        trailer_start,
        trailer_name,
        trailer_value,
        trailer_lf,
        last_lf,
        done,
        refused,
    };

    State after(State state, char c);
    State after_size_digit(char c);

    std::uint64_t remaining_ = 0;
    std::uint32_t overhead_ = 0;  // Framing bytes that no data has paid for.
    State state_ = State::done;
    bool chunked_ = false;
};

}  // namespace foregate::http1
