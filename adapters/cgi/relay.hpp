#pragma once

#include "foregate/gateway/exchange.hpp"
#include "foregate/protocols/cgi/response_parser.hpp"
#include "foregate/protocols/http1/body_decoder.hpp"

namespace foregate::cgi {

/// Whether the body is collected before a CGI or FastCGI backend starts: both need its length
/// first. Ask only once, as spooling gives the request a length.
inline bool must_spool(const Exchange& exchange) {
    const Request& request = exchange.request();
    return request.has_body && !(exchange.route().stream_body && request.content_length);
}

/// Whether the backend gets the body as it arrives, given what was spooled.
inline bool streams_body(const Exchange& exchange, const Body* spooled) {
    return exchange.request().has_body && spooled == nullptr;
}

/// Turns a backend's output, in the CGI format, into the response of an exchange.
class Relay {
public:
    explicit Relay(Exchange& exchange) : exchange_(exchange) {}

    /// `output` must last until the task ends. Throws BadResponse.
    Task<> feed(std::string_view output);
    /// The output has ended. Throws BadResponse.
    void finish();

    /// Whether to stop reading: the client has left, or output has gone on for long after a whole
    /// response, as that of an endless stream does after HEAD.
    [[nodiscard]] bool is_futile() const { return exchange_.client_left() || overran_; }
    [[nodiscard]] bool has_head() const { return parser_.done(); }
    [[nodiscard]] bool has_output() const { return parser_.started(); }

private:
    void on_head();
    std::string_view next_run(std::string_view& output);

    Exchange& exchange_;
    ResponseParser parser_;
    std::optional<http1::BodyDecoder> chunks_;
    Time discard_until_ = never;
    bool overran_ = false;
};

}  // namespace foregate::cgi
