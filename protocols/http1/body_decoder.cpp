#include "foregate/protocols/http1/body_decoder.hpp"

#include <utility>

#include "foregate/protocols/http/error.hpp"

namespace foregate::http1 {
namespace {

constexpr std::uint32_t max_overhead = 64U << 10;
// Each chunk pays for a plain size line, and for twice its size in extensions.
constexpr std::uint64_t overhead_allowed_per_chunk = 24;

[[noreturn]] void refuse() { throw HttpError(400, "the chunked body is malformed"); }

void require(bool holds) {
    if (!holds) refuse();
}

}  // namespace

BodyDecoder BodyDecoder::of_length(std::uint64_t length) {
    BodyDecoder decoder;
    decoder.remaining_ = length;
    decoder.state_ = length == 0 ? State::done : State::data;
    return decoder;
}

BodyDecoder BodyDecoder::chunked() {
    BodyDecoder decoder;
    decoder.chunked_ = true;
    decoder.state_ = State::size_start;
    return decoder;
}

std::string_view BodyDecoder::next(std::string_view& input) {
    for (; !input.empty() && state_ != State::data && !done(); input.remove_prefix(1)) {
        const State state = std::exchange(state_, State::refused);  // Unless the byte is good.
        if (++overhead_ > max_overhead) {
            throw HttpError(400, "the chunk extensions or trailers are over 64 KiB");
        }
        state_ = after(state, input.front());
    }
    if (state_ != State::data) return {};

    const std::string_view run = input.substr(0, remaining_);
    input.remove_prefix(run.size());
    remaining_ -= run.size();
    const std::uint64_t paid =
        (2 * run.size()) + (remaining_ == 0 ? overhead_allowed_per_chunk : 0);
    overhead_ -= static_cast<std::uint32_t>(std::min<std::uint64_t>(overhead_, paid));
    if (remaining_ == 0) state_ = chunked_ ? State::data_cr : State::done;
    return run;
}

BodyDecoder::State BodyDecoder::after_size_digit(char c) {
    require(ascii::hex_value(c) >= 0 && remaining_ >> 59 == 0);
    remaining_ = (remaining_ * 16) + static_cast<unsigned>(ascii::hex_value(c));
    return State::size;
}

BodyDecoder::State BodyDecoder::after(State state, char c) {
    const auto expect = [c](char wanted, State next) {
        require(c == wanted);
        return next;
    };
    const auto rest_of_line = [state, c](State at_end) {
        if (c == '\r') return at_end;
        require(!ascii::is_control(c));
        return state;
    };
    switch (state) {
    case State::size_start: return after_size_digit(c);
    case State::size:
        if (c == '\r') return State::size_lf;
        if (ascii::hex_value(c) >= 0) return after_size_digit(c);
        [[fallthrough]];
    case State::before_extension:
        return ascii::is_blank(c) ? State::before_extension : expect(';', State::extension);
    case State::extension: return rest_of_line(State::size_lf);
    case State::size_lf: return expect('\n', remaining_ > 0 ? State::data : State::trailer_start);
    case State::data_cr: return expect('\r', State::data_lf);
    case State::data_lf: return expect('\n', State::size_start);
    case State::trailer_start:
        return ascii::token.has(c) ? State::trailer_name : expect('\r', State::last_lf);
    case State::trailer_name:
        return ascii::token.has(c) ? State::trailer_name : expect(':', State::trailer_value);
    case State::trailer_value: return rest_of_line(State::trailer_lf);
    case State::trailer_lf: return expect('\n', State::trailer_start);
    case State::last_lf: return expect('\n', State::done);
    case State::data:
    case State::done:
    case State::refused: break;
    }
    refuse();
}

}  // namespace foregate::http1
