#pragma once

#include "foregate/gateway/exchange.hpp"
#include "foregate/protocols/cgi/response_parser.hpp"
#include "foregate/protocols/http1/body_decoder.hpp"

namespace foregate::cgi {

/// Whether a CGI or FastCGI backend gets the body as it arrives. Both need its length first.
inline bool streams_body(const Exchange& exchange) {
    const Request& request = exchange.request();
    return exchange.route().stream_body && request.has_body && request.content_length;
}

/// Turns a backend's output, in the CGI format, into the response of an exchange.
class Relay {
public:
    explicit Relay(Exchange& exchange) : exchange_(exchange) {}

    /// `output` must last until the task ends. Throws BadResponse.
    Task<> feed(std::string_view output);
    /// The output has ended. Throws BadResponse.
    void finish();

    [[nodiscard]] bool has_head() const { return parser_.done(); }
    [[nodiscard]] bool has_output() const { return parser_.started(); }

private:
    void on_head();
    std::string_view next_run(std::string_view& output);

    Exchange& exchange_;
    ResponseParser parser_;
    std::optional<http1::BodyDecoder> chunks_;
};

}  // namespace foregate::cgi
