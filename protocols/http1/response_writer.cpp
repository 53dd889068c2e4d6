#include "foregate/protocols/http1/response_writer.hpp"

#include <utility>

#include "foregate/protocols/ascii.hpp"
#include "foregate/protocols/http/date.hpp"

namespace foregate::http1 {
namespace {

std::string_view date_line(std::time_t now) {
    thread_local std::time_t time = -1;
    thread_local std::string line;
    if (std::exchange(time, now) != now) line = "Date: " + format_date(now) + "\r\n";
    return line;
}

}  // namespace

ResponseWriter::ResponseWriter(const ResponseHead& head, Version version, bool has_body,
                               bool keep_alive)
    : head_(head), version_(version), keep_alive_(keep_alive && !head.asks_to_close()) {
    if (has_body && !head.content_length()) {
        const bool has_chunks = version != Version::http10 && !head.switches_protocols();
        delimiter_ = has_chunks ? Delimiter::chunks : Delimiter::close;
    }
    if (ends_by_close()) keep_alive_ = false;
}

void ResponseWriter::write_head(std::string& out, std::time_t now) const {
    out.append("HTTP/1.1 ").append(ascii::Digits(head_.status()).view()).push_back(' ');
    out.append(head_.reason()).append("\r\n").append(head_.field_lines());
    if (!head_.has_date()) out += date_line(now);
    if (const auto length = head_.content_length(); length && head_.status() != 204) {
        out.append("Content-Length: ").append(ascii::Digits(*length).view()).append("\r\n");
    }
    if (delimiter_ == Delimiter::chunks) out += "Transfer-Encoding: chunked\r\n";
    if (!keep_alive_) {
        if (!head_.switches_protocols()) out += "Connection: close\r\n";
    } else if (version_ == Version::http10) {
        out += "Connection: keep-alive\r\n";
    }
    out += "\r\n";
}

void ResponseWriter::begin_run(std::string& out, std::uint64_t size) const {
    if (delimiter_ == Delimiter::chunks) out.append(ascii::Digits(size, 16).view()).append("\r\n");
}

void ResponseWriter::end_run(std::string& out) const {
    if (delimiter_ == Delimiter::chunks) out += "\r\n";
}

void ResponseWriter::end_body(std::string& out) const {
    if (delimiter_ == Delimiter::chunks) out += "0\r\n\r\n";
}

}  // namespace foregate::http1
