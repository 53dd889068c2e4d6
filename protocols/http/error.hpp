#pragma once

#include <stdexcept>
#include <string>

#include "foregate/protocols/ascii.hpp"

namespace foregate {

/// Ends a request with a status, which also says whose fault it is. The cause of a client's
/// fault is sent to that client. The cause of any other goes to the log alone.
class HttpError : public std::runtime_error {
public:
    explicit HttpError(unsigned status, const auto&... cause)
        : std::runtime_error(ascii::concat(cause...)), status_(status) {}

    [[nodiscard]] unsigned status() const { return status_; }
    [[nodiscard]] bool blames_client() const {
        return status_ < 500 || status_ == 501 || status_ == 505;
    }

private:
    unsigned status_;
};

/// Any exception but an HttpError is a 500.
inline HttpError as_http_error(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const HttpError& known) {
        return known;
    } catch (const std::exception& other) {
        return HttpError(500, other.what());
    } catch (...) {
        return HttpError(500, "what was thrown is not a std::exception");
    }
}

/// A backend's output breaks its protocol. The adapter adds the backend's name.
class BadResponse : public std::runtime_error {
public:
    explicit BadResponse(std::string_view cause, const auto&... more)
        : std::runtime_error(ascii::concat(cause, more...)) {}
};

}  // namespace foregate
