#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "foregate/protocols/http/response_head.hpp"

namespace foregate::cgi {

/// Reads the head of a CGI response (RFC 3875 §6), or of the whole HTTP response that an NPH
/// script writes (§5). It buffers one line at most.
class ResponseParser {
public:
    /// Consumes `input` up to the end of the head. Throws BadResponse.
    void feed(std::string_view& input);

    [[nodiscard]] bool started() const { return size_ > 0; }
    [[nodiscard]] bool done() const { return done_; }

    /// The target of an internal redirect, if that is all that the finished head asks for.
    [[nodiscard]] std::optional<std::string_view> local_redirect() const;
    /// Whether an NPH script has said that it frames its own body in chunks.
    [[nodiscard]] bool body_is_chunked() const { return chunked_; }
    ResponseHead take_head();

private:
    void read_line(std::string_view line);
    void read_field(std::string_view name, std::string_view value);

    ResponseHead head_;
    std::string partial_line_;
    std::optional<std::string> location_;
    std::size_t size_ = 0;
    unsigned lines_ = 0;
    bool has_status_ = false;
    bool nph_ = false;
    bool interim_ = false;  // Within an NPH script's 1xx response, which is skipped.
    bool chunked_ = false;
    bool done_ = false;
};

}  // namespace foregate::cgi
