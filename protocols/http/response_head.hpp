#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "foregate/protocols/http/request.hpp"

namespace foregate {

/// The standard reason phrase of a status, or nothing.
std::string_view reason_phrase(unsigned status);

/// A response head that is safe to send, whatever the HTTP version: every backend's status and
/// headers are checked here, and those that belong to the connection are kept out.
class ResponseHead {
public:
    ResponseHead() = default;
    /// Throws BadResponse, as every change does that would make it unfit to send.
    explicit ResponseHead(unsigned status, std::initializer_list<Field> fields = {});

    /// Takes `404` or `404 Not Found`.
    void set_status(std::string_view text);
    void set_status(unsigned status);
    /// Adds a field after the others.
    void add(std::string_view name, std::string_view value);
    /// Removes every field of that name, whatever its letter case.
    void remove(std::string_view name);
    void set_content_length(std::uint64_t length) { content_length_ = length; }
    /// Makes it the 101 that hands the connection to `protocol` (RFC 9110 §7.8). Throws HttpError
    /// unless `request` asks for that.
    void switch_to(std::string_view protocol, const Request& request);

    [[nodiscard]] unsigned status() const { return status_; }
    [[nodiscard]] std::string_view reason() const {
        return reason_.empty() ? reason_phrase(status_) : reason_;
    }
    /// The end-to-end fields other than Content-Length, each as `Name: value` and CRLF.
    [[nodiscard]] std::string_view field_lines() const { return field_lines_; }
    /// The same, one by one. They last until the next change.
    [[nodiscard]] std::vector<Field> fields() const;
    /// The values of those of that name.
    [[nodiscard]] std::vector<std::string> values(std::string_view name) const;
    [[nodiscard]] std::optional<std::uint64_t> content_length() const {
        return switches_protocols() ? std::nullopt : content_length_;
    }
    [[nodiscard]] bool switches_protocols() const { return status_ == 101; }
    /// Whether it has X-Sendfile or X-Accel-Redirect.
    [[nodiscard]] bool delegates() const { return delegates_; }
    [[nodiscard]] bool has_date() const { return has_date_; }
    [[nodiscard]] bool asks_to_close() const { return asks_to_close_; }
    [[nodiscard]] bool allows_body() const { return status_ != 204 && status_ != 304; }

private:
    std::string reason_;
    std::string field_lines_;
    std::optional<std::uint64_t> content_length_;
    unsigned status_ = 200;
    bool has_date_ = false;
    bool delegates_ = false;
    bool asks_to_close_ = false;
};

inline constexpr std::size_t max_response_head = std::size_t{64} << 10;

}  // namespace foregate
