#include "foregate/gateway/explanation.hpp"

#include "foregate/gateway/log.hpp"
#include "foregate/gateway/router.hpp"
#include "foregate/protocols/http/error.hpp"
#include "foregate/protocols/http1/request_parser.hpp"

namespace foregate {
namespace {

// Through the parser that serves, with what a browser would escape escaped.
std::shared_ptr<Request> request_for(std::string_view url) {
    auto request = std::make_shared<Request>();
    request->secure = ascii::istarts_with(url, "https://");
    std::string_view host = "localhost";
    if (request->secure || ascii::istarts_with(url, "http://")) {
        url.remove_prefix(url.find("//") + 2);
        host = url.substr(0, url.find_first_of("/?#"));
        url.remove_prefix(host.size());
    } else if (!url.starts_with('/')) {
        throw SettingError("--explain", "\"", url, "\" is neither a path such as /blog/ nor a URL");
    }
    request->storage = url.starts_with('/') ? "GET " : "GET /";
    for (const char c : ascii::take_until(url, '#')) {
        request->storage += c > ' ' && c < '\x7f' ? std::string{c} : encode_path({&c, 1});
    }
    request->storage += ascii::concat(" HTTP/1.1\r\nHost: ", host, "\r\n\r\n");
    http1::HeadScanner().scan(request->storage);
    http1::parse_head(*request);
    request->client = request->server = {.address = "127.0.0.1", .port = 0};
    return request;
}

void follow(const Router& router, std::shared_ptr<Request> request, Explanation& out) {
    for (int hops = 0; hops <= 10; ++hops) {
        if (const RouteSettings* route =
                router.table()->find(request->host_name(), request->path)) {
            request->mount_size = route->path.size();
        }
        router.explain(*request, out);
        const std::optional<std::string> next = std::exchange(out.dispatch, std::nullopt);
        if (!next) return;
        request = dispatched_request(request, *next);
    }
    out.answer(500, ": the routes hand it to each other without end");
}

}  // namespace

std::string explain_url(const Router& router, std::string_view url) {
    Explanation out;
    try {
        follow(router, request_for(url), out);
    } catch (const HttpError& error) {
        out.answer(error.status(), ": ", error.what());
    }
    std::string text;
    for (const std::string& line : out.lines) text += log::escaped(line) + "\n";
    return text;
}

}  // namespace foregate
