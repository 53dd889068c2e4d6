#include "foregate/protocols/http/response_head.hpp"

#include <boost/beast/http/status.hpp>
#include <ostream>  // Beast 1.88 uses it without including it.

#include "foregate/protocols/http/error.hpp"

namespace foregate {
namespace {

bool is_hop_by_hop(std::string_view name) {  // RFC 9110 §7.6.1
    return ascii::iequals(name, "Transfer-Encoding") || ascii::iequals(name, "Keep-Alive") ||
           ascii::iequals(name, "Proxy-Connection") || ascii::iequals(name, "Upgrade") ||
           ascii::iequals(name, "Trailer") || ascii::iequals(name, "TE");
}

}  // namespace

std::string_view reason_phrase(unsigned status) {
    namespace http = boost::beast::http;
    const http::status known = http::int_to_status(status);
    if (known == http::status::unknown) return {};
    return http::obsolete_reason(known);
}

void ResponseHead::set_status(std::string_view text) {
    std::string_view reason = text;
    const std::string_view code = ascii::take_until(reason, ' ');
    const auto status = ascii::parse_decimal<unsigned>(code).value_or(0);
    if (code.size() != 3 || status < 200 || std::ranges::any_of(reason, ascii::is_control)) {
        throw BadResponse("its status \"", text.substr(0, 80),
                          "\" is not a final status such as \"200 OK\"");
    }
    status_ = status;
    reason_ = ascii::trim(reason);
}

void ResponseHead::add(std::string_view name, std::string_view value) {
    if (name.empty() || !ascii::token.spells(name)) {
        throw BadResponse("its header name \"", name.substr(0, 80), "\" is not a token");
    }
    if (std::ranges::any_of(value, ascii::is_control)) {
        throw BadResponse("its header ", name, " holds a line break or another control character");
    }
    value = ascii::trim(value);
    if (ascii::iequals(name, "Content-Length")) {
        const auto length = ascii::parse_decimal(value);
        if (!length || (content_length_ && content_length_ != length)) {
            throw BadResponse("its Content-Length is not one number");
        }
        content_length_ = length;
    } else if (ascii::iequals(name, "Connection")) {
        asks_to_close_ = asks_to_close_ || ascii::iequals(value, "close");
    } else if (!is_hop_by_hop(name)) {
        if (field_lines_.size() + name.size() + value.size() > max_response_head) {
            throw BadResponse("its response head is over 64 KiB");
        }
        has_date_ = has_date_ || ascii::iequals(name, "Date");
        if (field_lines_.empty()) field_lines_.reserve(112);
        field_lines_.append(name).append(": ").append(value).append("\r\n");
    }
}

}  // namespace foregate
