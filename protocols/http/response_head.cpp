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

bool is_final(unsigned status) { return status >= 200 && status <= 999; }

bool is_delegation(std::string_view name) {
    return ascii::iequals(name, "X-Sendfile") || ascii::iequals(name, "X-Accel-Redirect");
}

}  // namespace

std::string_view reason_phrase(unsigned status) {
    namespace http = boost::beast::http;
    const http::status known = http::int_to_status(status);
    if (known == http::status::unknown) return {};
    return http::obsolete_reason(known);
}

ResponseHead::ResponseHead(unsigned status, std::initializer_list<Field> fields) {
    set_status(status);
    for (const Field& field : fields) add(field.name, field.value);
}

void ResponseHead::set_status(unsigned status) {
    if (!is_final(status)) throw BadResponse("its status ", status, " is not from 200 to 999");
    status_ = status;
    reason_.clear();
}

void ResponseHead::set_status(std::string_view text) {
    std::string_view reason = text;
    const std::string_view code = ascii::take_until(reason, ' ');
    const auto status = ascii::parse_decimal<unsigned>(code).value_or(0);
    if (code.size() != 3 || !is_final(status) || std::ranges::any_of(reason, ascii::is_control)) {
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
        delegates_ = delegates_ || is_delegation(name);
        if (field_lines_.empty()) field_lines_.reserve(176);
        field_lines_.append(name).append(": ").append(value).append("\r\n");
    }
}

void ResponseHead::remove(std::string_view name) {
    if (ascii::iequals(name, "Content-Length")) content_length_.reset();
    if (ascii::iequals(name, "Connection")) asks_to_close_ = false;
    if (ascii::iequals(name, "Date")) has_date_ = false;
    std::string kept;
    for (const Field& field : fields()) {
        if (!ascii::iequals(field.name, name))
            kept += ascii::concat(field.name, ": ", field.value, "\r\n");
    }
    field_lines_ = std::move(kept);
    if (is_delegation(name)) {
        delegates_ = std::ranges::any_of(fields(), is_delegation, &Field::name);
    }
}

std::vector<Field> ResponseHead::fields() const {
    std::vector<Field> all;
    for (std::string_view rest = field_lines_; !rest.empty();) {
        std::string_view line = ascii::take_until(rest, '\n');
        const std::string_view name = ascii::take_until(line, ':');
        all.push_back({name, line.substr(1, line.size() - 2)});
    }
    return all;
}

std::vector<std::string> ResponseHead::values(std::string_view name) const {
    std::vector<std::string> found;
    for (const Field& field : fields()) {
        if (ascii::iequals(field.name, name)) found.emplace_back(field.value);
    }
    return found;
}

void ResponseHead::switch_to(std::string_view protocol, const Request& request) {
    if (request.version != Version::http11 || !request.lists("Connection", "upgrade") ||
        !request.lists("Upgrade", protocol)) {
        throw HttpError(400, "this needs HTTP/1.1 with \"Connection: upgrade\" and \"Upgrade: ",
                        protocol, "\"");
    }
    if (request.has_body || request.method == "HEAD") {
        throw HttpError(400, "a request for an upgrade must not be HEAD or have a body");
    }
    status_ = 101;
    reason_.clear();
    field_lines_ += ascii::concat("Connection: Upgrade\r\nUpgrade: ", protocol, "\r\n");
}

}  // namespace foregate
