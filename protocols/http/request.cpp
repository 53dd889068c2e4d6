#include "foregate/protocols/http/request.hpp"

#include "foregate/protocols/http/error.hpp"

namespace foregate {
namespace {

std::string_view without_port(std::string_view authority) {
    if (authority.starts_with('[')) return authority.substr(0, authority.find(']') + 1);
    return authority.substr(0, authority.find(':'));
}

std::shared_ptr<Request> retargeted(std::shared_ptr<const Request> origin, std::string target) {
    auto request = std::make_shared<Request>();
    request->storage = std::move(target);
    request->set_target(request->storage);
    request->method = origin->method;
    request->host = origin->host;
    request->secure = origin->secure;
    request->from_proxy = origin->from_proxy;
    request->user = origin->user;
    request->version = origin->version;
    request->client = origin->client;
    request->server = origin->server;
    request->fields = origin->fields;
    if (origin->origin) origin = origin->origin;
    request->origin = std::move(origin);
    return request;
}

}  // namespace

void Request::set_target(std::string_view origin_form) {
    if (origin_form.find('#') != std::string_view::npos) {
        throw HttpError(400, "the request target has a fragment");
    }
    target = query = origin_form;
    path = Path(ascii::take_until(query, '?'));
}

std::optional<std::string_view> Request::header(std::string_view name) const {
    for (const Field& field : fields) {
        if (ascii::iequals(field.name, name)) return field.value;
    }
    return std::nullopt;
}

bool Request::lists(std::string_view name, std::string_view item) const {
    bool found = false;
    for_each_item(name,
                  [&](std::string_view each) { found = found || ascii::iequals(each, item); });
    return found;
}

std::string_view Request::host_name() const { return without_port(host); }

bool Request::is_idempotent() const {  // RFC 9110 §9.2.2
    return method == "GET" || method == "HEAD" || method == "OPTIONS" || method == "TRACE" ||
           method == "PUT" || method == "DELETE";
}

std::shared_ptr<Request> redirected_request(std::shared_ptr<const Request> origin,
                                            std::string_view target) {
    std::shared_ptr<Request> request = retargeted(std::move(origin), std::string(target));
    request->method = request->method == "HEAD" ? "HEAD" : "GET";
    std::erase_if(request->fields, [](const Field& field) {
        return ascii::istarts_with(field.name, "Content-") || ascii::iequals(field.name, "Expect");
    });
    return request;
}

std::shared_ptr<Request> dispatched_request(const std::shared_ptr<const Request>& origin,
                                            std::string_view target) {
    check_dispatch_target(target);
    const bool keeps_query = !origin->query.empty() && target.find('?') == std::string_view::npos;
    std::shared_ptr<Request> request = retargeted(
        origin, keeps_query ? ascii::concat(target, "?", origin->query) : std::string(target));
    request->has_body = origin->has_body;
    request->content_length = origin->content_length;
    return request;
}

void check_dispatch_target(std::string_view target) {
    const auto refuse = [&](std::string_view cause) {
        throw std::invalid_argument(
            ascii::concat("cannot dispatch to \"", target.substr(0, 200), "\": ", cause));
    };
    if (!target.starts_with('/')) refuse("write a path from the root, such as /done");
    if (std::ranges::any_of(target, ascii::is_control)) refuse("it holds a control character");
    try {
        Request().set_target(target);
    } catch (const HttpError& error) {
        refuse(error.what());
    }
}

std::string describe(const Request& request) {
    return ascii::concat(request.method.substr(0, 20), " ", request.path.text().substr(0, 200));
}

bool is_authority(std::string_view text) {
    // Narrower than RFC 3986, whose sub-delimiters no DNS name has and many apps mishandle.
    static constexpr ascii::Alphabet name_bytes{"-._~"};
    static constexpr ascii::Alphabet ipv6_bytes{":."};
    const std::string_view name = without_port(text);
    const std::string_view port = text.substr(name.size());
    const bool name_is_valid =
        name.starts_with('[')
            ? name.size() > 2 && ipv6_bytes.spells(name.substr(1, name.size() - 2))
            : !name.empty() && name_bytes.spells(name);
    return name_is_valid &&
           (port.empty() || port == ":" ||
            (port.front() == ':' && ascii::parse_decimal<std::uint16_t>(port.substr(1))));
}

}  // namespace foregate
