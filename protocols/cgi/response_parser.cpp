#include "foregate/protocols/cgi/response_parser.hpp"

#include "foregate/protocols/http/error.hpp"

namespace foregate::cgi {

void ResponseParser::feed(std::string_view& input) {
    while (!done_ && !input.empty()) {
        const std::size_t available = input.size();
        std::string_view line = ascii::take_until(input, '\n');
        size_ += available - input.size();
        if (size_ > max_response_head) throw BadResponse("its response head is over 64 KiB");
        if (line.size() == available) {
            partial_line_ += line;
            return;
        }
        if (!partial_line_.empty()) line = partial_line_.append(line);
        if (line.ends_with('\r')) line.remove_suffix(1);
        read_line(line);
        partial_line_.clear();
    }
}

void ResponseParser::read_line(std::string_view line) {
    if (interim_) {
        interim_ = !line.empty();
        return;
    }
    if (line.empty()) {
        if (lines_ == 0) {
            throw BadResponse("its output starts with a blank line; print a header such as "
                              "\"Content-Type: text/html\" first");
        }
        done_ = true;
        return;
    }
    if (lines_ == 0 && line.starts_with("HTTP/")) {
        ascii::take_until(line, ' ');
        interim_ = line.starts_with("100") || line.starts_with("102") || line.starts_with("103");
        if (interim_) return;
        nph_ = true;
        read_field("Status", ascii::trim(line));
    } else {
        const std::size_t colon = line.find(':');
        if (colon == std::string_view::npos) {
            throw BadResponse("its output has \"", line.substr(0, 80),
                              "\" where a header should be; print the headers and a blank line "
                              "before the body");
        }
        read_field(line.substr(0, colon), ascii::trim(line.substr(colon + 1)));
    }
    ++lines_;
}

void ResponseParser::read_field(std::string_view name, std::string_view value) {
    if (ascii::iequals(name, "Status")) {
        head_.set_status(value);
        has_status_ = true;
        return;
    }
    head_.add(name, value);
    if (ascii::iequals(name, "Location")) location_ = value;
    // Other scripts send this header only by copying it from a response that they have decoded.
    if (nph_ && ascii::iequals(name, "Transfer-Encoding")) {
        chunked_ = ascii::iequals(value, "chunked");
    }
}

std::optional<std::string_view> ResponseParser::local_redirect() const {
    // `//host/path` names another site, and a fragment means something only to a browser.
    if (lines_ == 1 && location_ && location_->starts_with('/') && !location_->starts_with("//") &&
        location_->find('#') == std::string::npos) {
        return *location_;
    }
    return std::nullopt;
}

ResponseHead ResponseParser::take_head() {
    if (location_ && !has_status_) head_.set_status("302");
    return std::move(head_);
}

}  // namespace foregate::cgi
