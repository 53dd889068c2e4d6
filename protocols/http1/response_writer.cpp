#include "foregate/protocols/http1/response_writer.hpp"

#include <array>
#include <cstdio>

#include "foregate/protocols/ascii.hpp"

namespace foregate::http1 {
namespace {

// RFC 9110 §5.6.7. Not strftime, whose names follow a locale that an app may have set.
std::string_view date_line(std::time_t now) {
    static constexpr std::array days{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    static constexpr std::array months{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                       "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    thread_local struct {
        std::time_t time = -1;
        std::array<char, 96> text{};
        int size = 0;
    } cached;
    if (now != cached.time) {
        std::tm utc{};
        gmtime_r(&now, &utc);
        cached.time = now;
        cached.size = std::snprintf(cached.text.data(), cached.text.size(),
                                    "Date: %s, %02d %s %04d %02d:%02d:%02d GMT\r\n",
                                    days.at(static_cast<std::size_t>(utc.tm_wday)), utc.tm_mday,
                                    months.at(static_cast<std::size_t>(utc.tm_mon)),
                                    utc.tm_year + 1900, utc.tm_hour, utc.tm_min, utc.tm_sec);
    }
    return {cached.text.data(), static_cast<std::size_t>(cached.size)};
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
