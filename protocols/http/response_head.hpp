#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foregate {

/// The standard reason phrase of a status, or nothing.
std::string_view reason_phrase(unsigned status);

/// A response head that is safe to send, whatever the HTTP version: every backend's status and
/// headers are checked here, and those that belong to the connection are kept out.
class ResponseHead {
public:
    ResponseHead() = default;
    explicit ResponseHead(unsigned status) : status_(status) {}

    /// Takes `404` or `404 Not Found`. Throws BadResponse.
    void set_status(std::string_view text);
    /// Adds a field after the others. Throws BadResponse.
    void add(std::string_view name, std::string_view value);
    void set_content_length(std::uint64_t length) { content_length_ = length; }

    [[nodiscard]] unsigned status() const { return status_; }
    [[nodiscard]] std::string_view reason() const {
        return reason_.empty() ? reason_phrase(status_) : reason_;
    }
    /// The end-to-end fields other than Content-Length, each as `Name: value` and CRLF.
    [[nodiscard]] std::string_view field_lines() const { return field_lines_; }
    [[nodiscard]] std::optional<std::uint64_t> content_length() const { return content_length_; }
    [[nodiscard]] bool has_date() const { return has_date_; }
    [[nodiscard]] bool asks_to_close() const { return asks_to_close_; }
    [[nodiscard]] bool allows_body() const { return status_ != 204 && status_ != 304; }

private:
    std::string reason_;
    std::string field_lines_;
    std::optional<std::uint64_t> content_length_;
    unsigned status_ = 200;
    bool has_date_ = false;
    bool asks_to_close_ = false;
};

inline constexpr std::size_t max_response_head = std::size_t{64} << 10;

}  // namespace foregate
