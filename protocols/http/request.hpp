#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "foregate/protocols/ascii.hpp"
#include "foregate/protocols/http/path.hpp"

namespace foregate {

struct Field {
    std::string_view name;
    std::string_view value;
};

/// One end of a connection. A Unix socket has neither address nor port.
struct Endpoint {
    std::string address;
    std::uint16_t port = 0;
};

enum class Version : std::uint8_t { http10, http11 };

/// A request head, whatever the HTTP version. Its views point into `storage`, so it never moves.
/// Once a handler has shared it with another thread, nobody changes it.
struct Request {
    Request() = default;
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;

    /// Sets `target`, `path` and `query` from an origin-form target. Throws HttpError.
    void set_target(std::string_view origin_form);

    /// The first value of a header, whatever its letter case.
    [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
    /// Calls `visit` with each item of a header that is a list, such as Connection.
    void for_each_item(std::string_view name, auto&& visit) const {
        for (const Field& field : fields) {
            if (!ascii::iequals(field.name, name)) continue;
            for (std::string_view rest = field.value; !rest.empty();) {
                visit(ascii::trim(ascii::take_until(rest, ',')));
            }
        }
    }
    /// Whether such a header has `item` in any letter case.
    [[nodiscard]] bool lists(std::string_view name, std::string_view item) const;
    /// `host` without its port.
    [[nodiscard]] std::string_view host_name() const;
    [[nodiscard]] std::string_view protocol() const {
        return version == Version::http10 ? "HTTP/1.0" : "HTTP/1.1";
    }
    [[nodiscard]] std::string_view scheme() const { return secure ? "https" : "http"; }
    /// The route's prefix, with no trailing slash.
    [[nodiscard]] std::string_view mount() const { return path.text().substr(0, mount_size); }
    [[nodiscard]] bool is_idempotent() const;

    std::string storage;
    std::shared_ptr<const Request> origin;  // What the client sent, if this was made from it.

    std::string_view method;
    std::string_view target;  // Undecoded, with the query.
    std::string_view query;
    std::string_view host;
    Path path;
    std::size_t mount_size = 0;
    std::vector<Field> fields;
    std::optional<std::uint64_t> content_length;  // Of a chunked body: known once it is spooled.
    bool has_body = false;
    bool secure = false;
    bool from_proxy = false;  // Whether the peer is one that we trust.
    Version version = Version::http11;
    Endpoint client;
    Endpoint server;
    std::string user;  // Whom the gateway has authenticated.
};

/// The GET that an internal redirect to `target` makes of `origin` (RFC 3875 §6.2.2).
std::shared_ptr<Request> redirected_request(std::shared_ptr<const Request> origin,
                                            std::string_view target);

/// `origin` sent on to `target`, with its method, headers and body, and its query unless `target`
/// has one.
std::shared_ptr<Request> dispatched_request(const std::shared_ptr<const Request>& origin,
                                            std::string_view target);

/// Throws std::invalid_argument unless `target` is one that a request can be sent on to.
void check_dispatch_target(std::string_view target);

/// The method and the path, for the log. The query is left out: it often holds secrets.
std::string describe(const Request& request);

/// Whether `text` is `host[:port]` (RFC 9110 §7.2).
bool is_authority(std::string_view text);

}  // namespace foregate
