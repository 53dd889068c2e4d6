#include "foregate/gateway/delegation.hpp"

#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/files/open_file.hpp"
#include "foregate/gateway/io/off_loop.hpp"
#include "foregate/gateway/route_table.hpp"
#include "foregate/protocols/http/media_type.hpp"

namespace foregate {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> last_value(const ResponseHead& head, std::string_view name) {
    std::vector<std::string> values = head.values(name);
    if (values.empty()) return std::nullopt;
    return std::move(values.back());
}

std::optional<std::string> internal_uri(const ResponseHead& head, const Exchange& exchange,
                                        const RouteTable& routes) {
    std::optional<std::string> uri = last_value(head, "X-Accel-Redirect");
    if (!uri || !uri->starts_with('/')) return std::nullopt;
    try {
        const auto request = redirected_request(exchange.share_request(), *uri);
        const RouteSettings* route = routes.find(request->host_name(), request->path);
        return route != nullptr && route->internal ? uri : std::nullopt;
    } catch (const HttpError&) {
        return std::nullopt;
    }
}

std::optional<std::string> permitted_file(const ResponseHead& head, const Exchange& exchange) {
    return exchange.route().sendfile_roots.empty() ? std::nullopt : last_value(head, "X-Sendfile");
}

bool is_compressed(std::string_view name) {
    static constexpr std::array suffixes{".br", ".bz2", ".gz", ".svgz", ".tgz", ".xz", ".zst"};
    return std::ranges::any_of(suffixes, [&](const char* end) { return name.ends_with(end); });
}

bool is_within(const fs::path& file, const fs::path& folder) {
    const fs::path rest = file.lexically_relative(folder.lexically_normal());
    return !rest.empty() && *rest.begin() != "..";
}

// As in a site, no name climbs out, and links that the folder's owner made are followed.
bool is_within_any(const fs::path& file, const Texts& roots) {
    const auto holds_it = [&](const std::string& root) { return is_within(file, root); };
    const auto leads_to_it = [&](const std::string& root) {
        leave_loop();
        std::error_code missing;
        return is_within(file, fs::canonical(root, missing));
    };
    return file.is_absolute() &&
           (std::ranges::any_of(roots, holds_it) || std::ranges::any_of(roots, leads_to_it));
}

// Apache and lighttpd decode the name, so some programs escape it. Others do not.
std::vector<fs::path> readings_of(const std::string& name) {
    std::vector<fs::path> readings{fs::path(name).lexically_normal()};
    try {
        if (name.starts_with('/') && name.find('%') != std::string::npos) {
            readings.emplace_back(Path(name).text());
        }
    } catch (const HttpError&) {  // NOLINT(bugprone-empty-catch): then its % is no escape
    }
    return readings;
}

std::shared_ptr<files::OpenFile> open_within(const Texts& roots, const std::string& name) {
    bool is_permitted = false;
    for (const fs::path& file : readings_of(name)) {
        is_permitted = is_within_any(file, roots);
        if (is_permitted && files::status(file)) return std::make_shared<files::OpenFile>(file);
    }
    if (is_permitted) throw HttpError(404);
    throw HttpError(502, "X-Sendfile names ", name, ", which is outside sendfile_roots");
}

}  // namespace

bool is_for_proxy(const ResponseHead& head, const Exchange& exchange, const RouteTable& routes) {
    return exchange.request().from_proxy && !permitted_file(head, exchange) &&
           !internal_uri(head, exchange, routes);
}

Task<> serve_delegated(ResponseHead head, Exchange& exchange, const RouteTable& routes) {
    const std::optional<std::string> uri = internal_uri(head, exchange, routes);
    const std::optional<std::string> name = permitted_file(head, exchange);
    // The last few tell of a body, and ranges must be judged by the file's own.
    for (const char* field : {"X-Sendfile", "X-Accel-Redirect", "Content-Length", "Content-Range",
                              "Accept-Ranges", "ETag", "Last-Modified"}) {
        head.remove(field);
    }
    // A backend that compresses its output, as PHP may, means the body that we drop.
    if (!is_compressed(uri ? uri->substr(0, uri->find('?')) : name.value_or(""))) {
        head.remove("Content-Encoding");
    }
    if (uri) {
        exchange.redirect(*uri, head);
    } else if (name) {
        const std::string type =
            last_value(head, "Content-Type").value_or(std::string(media_type_of(*name)));
        head.remove("Content-Type");
        if (head.status() == 206) head.set_status(200);
        auto open = [roots = exchange.route().sendfile_roots, name] {
            return open_within(roots, *name);
        };
        const auto file = co_await anywhere(std::move(open));
        co_await files::send(exchange, *file, std::move(head), type);
    } else {
        throw HttpError(502, "the backend sent X-Sendfile or X-Accel-Redirect, and the client is ",
                        "no trusted proxy; set sendfile_roots, or add an internal route for it");
    }
}

}  // namespace foregate
