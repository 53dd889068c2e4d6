#include "foregate/protocols/http1/request_parser.hpp"

#include <boost/beast/http/basic_parser.hpp>

#include "foregate/protocols/http/error.hpp"

namespace foregate::http1 {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;

constexpr std::size_t max_request_line = max_target + 1024;

[[noreturn]] void refuse_long_target() {
    throw HttpError(414, "the request target is over 16 KiB");
}

// Keeps views of what Beast finds, and adds the checks that Beast leaves to its user.
class HeadParser final : public http::basic_parser<true> {
public:
    explicit HeadParser(Request& request) : request_(request) {
        header_limit(max_head);
        body_limit(boost::none);
    }

    Framing parse() {
        beast::error_code error;
        put(boost::asio::buffer(request_.storage), error);
        if (error == http::error::bad_version && names_other_version()) {
            throw HttpError(505, "only HTTP/1.0 and HTTP/1.1 are spoken here");
        }
        if (error) throw HttpError(400, "the request head is malformed: ", error.message());
        check_host();
        check_framing();
        read_target();
        return {.chunked = chunked(),
                .keep_alive = keep_alive(),
                .expects_continue = expects_continue_ && request_.has_body};
    }

private:
    void on_request_impl(http::verb, beast::string_view method, beast::string_view target,
                         int version, beast::error_code&) override {
        request_.method = method;
        request_.target = target;
        request_.version = version == 10 ? Version::http10 : Version::http11;
    }

    void on_field_impl(http::field id, beast::string_view name, beast::string_view value,
                       beast::error_code&) override {
        if (id == http::field::host) {
            if (host_index_) throw HttpError(400, "the request has two Host headers");
            host_index_ = request_.fields.size();
        } else if (id == http::field::transfer_encoding) {
            if (!ascii::iequals(value, "chunked")) {
                throw HttpError(501, "the only transfer coding accepted is chunked");
            }
        } else if (id == http::field::expect && request_.version == Version::http11) {
            if (!ascii::iequals(value, "100-continue")) {
                throw HttpError(417, "the only expectation understood is 100-continue");
            }
            expects_continue_ = true;
        }
        request_.fields.push_back({name, value});
    }

    // The body is BodyDecoder's, which is stricter about chunks.
    void on_response_impl(int, beast::string_view, int, beast::error_code&) override {}
    void on_header_impl(beast::error_code&) override {}
    void on_body_init_impl(const boost::optional<std::uint64_t>&, beast::error_code&) override {}
    std::size_t on_body_impl(beast::string_view, beast::error_code&) override { return 0; }
    void on_chunk_header_impl(std::uint64_t, beast::string_view, beast::error_code&) override {}
    std::size_t on_chunk_body_impl(std::uint64_t, beast::string_view, beast::error_code&) override {
        return 0;
    }
    void on_finish_impl(beast::error_code&) override {}
#if BOOST_VERSION >= 109000
    void on_trailer_field_impl(http::field, beast::string_view, beast::string_view,
                               beast::error_code&) override {}
#endif

    [[nodiscard]] bool names_other_version() const {
        const std::string_view head = request_.storage;
        const std::string_view line = head.substr(0, head.find('\r'));
        return line.ends_with(" HTTP/2.0") || line.ends_with(" HTTP/3.0");
    }

    void check_host() {  // RFC 9112 §3.2
        if (host_index_) {
            request_.host = request_.fields[*host_index_].value;
        } else if (request_.version == Version::http11) {
            throw HttpError(400, "the request has no Host header");
        }
        if (!request_.host.empty() && !is_authority(request_.host)) {
            throw HttpError(400, "the Host header is not a host name and port");
        }
    }

    void check_framing() {  // RFC 9112 §6.1. Beast has refused a length beside a coding.
        if (chunked() && request_.version == Version::http10) {
            throw HttpError(400, "HTTP/1.0 has no chunked coding");
        }
        if (const auto length = content_length()) request_.content_length = *length;
        request_.has_body = chunked() || request_.content_length.value_or(0) > 0;
    }

    void read_target() {
        const std::string_view target = request_.target;
        if (target.size() > max_target) refuse_long_target();
        if (target.starts_with('/')) {
            request_.set_target(target);
        } else if (ascii::istarts_with(target, "http://") ||
                   ascii::istarts_with(target, "https://")) {
            read_absolute_target(target.substr(target.find("//") + 2));
        } else if (target != "*" || request_.method != "OPTIONS") {
            throw HttpError(400, "the request target is neither a path nor an http URL");
        }
    }

    void read_absolute_target(std::string_view rest) {  // RFC 9112 §3.2.2: it overrides Host.
        std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
        if (!is_authority(authority)) throw HttpError(400, "the request target has a bad host");
        rest.remove_prefix(authority.size());
        if (!rest.starts_with('/')) {
            // The empty path means "/". Moving the authority onto the slash before it makes room.
            char* start = &request_.storage[static_cast<std::size_t>(authority.data() -
                                                                     request_.storage.data() - 1)];
            std::rotate(start, start + 1, start + 1 + authority.size());
            rest = {start + authority.size(), rest.size() + 1};
            authority = {start, authority.size()};
        }
        request_.host = authority;
        if (host_index_) {
            request_.fields[*host_index_].value = authority;
        } else {
            request_.fields.push_back({"Host", authority});
        }
        request_.set_target(rest);
    }

    Request& request_;
    std::optional<std::size_t> host_index_;
    bool expects_continue_ = false;
};

}  // namespace

std::size_t HeadScanner::scan(std::string_view bytes) {
    if (!bytes.empty() && !ascii::token.has(bytes.front())) {
        throw HttpError(400, "this is not a plain HTTP request");
    }
    for (;;) {
        const std::size_t newline = bytes.find('\n', scanned_);
        scanned_ = newline == std::string_view::npos ? bytes.size() : newline + 1;
        if (lines_ == 0 && scanned_ > max_request_line) refuse_long_target();
        if (scanned_ > max_head) throw HttpError(431, "the request head is over 64 KiB");
        if (newline == std::string_view::npos) return 0;

        if (bytes[newline - 1] != '\r') throw HttpError(400, "a line ends in LF, not CRLF");
        if (newline == line_start_ + 1) return scanned_;
        if (ascii::is_blank(bytes[line_start_])) throw HttpError(400, "a header is folded");
        if (lines_++ > max_fields) throw HttpError(431, "the request has over 200 headers");
        line_start_ = scanned_;
    }
}

Framing parse_head(Request& request) { return HeadParser(request).parse(); }

}  // namespace foregate::http1
