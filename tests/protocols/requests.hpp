#pragma once

#include <memory>
#include <string>

#include "foregate/protocols/http/error.hpp"
#include "foregate/protocols/http1/request_parser.hpp"

namespace foregate::test {

/// A whole HTTP/1.1 head. `start` is a method and a target, and each of `fields` ends in CRLF.
inline std::string head_of(std::string_view start, std::string_view fields = {}) {
    return ascii::concat(start, " HTTP/1.1\r\nHost: example.org\r\n", fields, "\r\n");
}

/// Reads a head as a connection does. Throws HttpError.
inline std::shared_ptr<Request> parsed(std::string_view bytes, http1::Framing* framing = nullptr) {
    auto request = std::make_shared<Request>();
    request->storage = bytes.substr(0, http1::HeadScanner().scan(bytes));
    if (request->storage.empty()) throw std::logic_error("the head is not whole");
    const http1::Framing found = http1::parse_head(*request);
    if (framing != nullptr) *framing = found;
    return request;
}

inline constexpr unsigned accepted = 0;

/// The status of the HttpError that `attempt` throws, or `accepted`.
unsigned refusal_of(auto&& attempt) {
    try {
        attempt();
        return accepted;
    } catch (const HttpError& error) {
        return error.status();
    }
}

/// The message of the `Error` that `attempt` throws, or nothing.
template <class Error>
std::string message_of(auto&& attempt) {
    try {
        attempt();
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

}  // namespace foregate::test
