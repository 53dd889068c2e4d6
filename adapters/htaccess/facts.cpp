#include "foregate/adapters/htaccess/facts.hpp"

#include <ctime>

namespace foregate::htaccess {
namespace {

using Out = std::string&;
using In = const Round&;

struct Fact {
    std::string_view names;
    void (*append)(Out, In);
};

void append_time(Out out, const char* format) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    std::array<char, 32> text{};
    out.append(text.data(), std::strftime(text.data(), text.size(), format, &local));
}

const Request& request(In r) { return r.visit.request; }
std::string_view user(In r) { return r.ruling.user.empty() ? request(r).user : r.ruling.user; }

void append_request_line(Out out, In r) {
    const Request* first = &request(r);
    while (first->origin) first = first->origin.get();
    out.append(first->method).append(" ").append(first->target).append(" ");
    out += first->protocol();
}

constexpr auto facts = std::to_array<Fact>({
    {"REQUEST_FILENAME SCRIPT_FILENAME", [](Out o, In r) { o += r.file; }},
    {"REQUEST_URI", [](Out o, In r) { o += r.visit.url; }},
    {"PATH_INFO", [](Out o, In r) { o += r.path_info; }},
    {"QUERY_STRING", [](Out o, In r) { o += r.query; }},
    {"THE_REQUEST", append_request_line},
    {"REQUEST_METHOD", [](Out o, In r) { o += request(r).method; }},
    {"REQUEST_SCHEME", [](Out o, In r) { o += request(r).scheme(); }},
    {"HTTPS", [](Out o, In r) { o += request(r).secure ? "on" : "off"; }},
    {"IS_SUBREQ", [](Out o, In) { o += "false"; }},
    {"DOCUMENT_ROOT CONTEXT_DOCUMENT_ROOT", [](Out o, In r) { o += r.visit.root; }},
    {"CONTEXT_PREFIX", [](Out o, In r) { o += r.visit.mount; }},
    {"HTTP_HOST", [](Out o, In r) { o += request(r).host; }},
    {"HTTP_ACCEPT", [](Out o, In r) { r.append_header(o, "Accept"); }},
    {"HTTP_COOKIE", [](Out o, In r) { r.append_header(o, "Cookie"); }},
    {"HTTP_FORWARDED", [](Out o, In r) { r.append_header(o, "Forwarded"); }},
    {"HTTP_PROXY_CONNECTION", [](Out o, In r) { r.append_header(o, "Proxy-Connection"); }},
    {"HTTP_REFERER", [](Out o, In r) { r.append_header(o, "Referer"); }},
    {"HTTP_USER_AGENT", [](Out o, In r) { r.append_header(o, "User-Agent"); }},
    {"REMOTE_ADDR REMOTE_HOST CONN_REMOTE_ADDR",
     [](Out o, In r) { o += request(r).client.address; }},
    {"REMOTE_PORT", [](Out o, In r) { ascii::append(o, request(r).client.port); }},
    {"IPV6",
     [](Out o, In r) {
         o += request(r).client.address.find(':') == std::string::npos ? "off" : "on";
     }},
    {"REMOTE_USER", [](Out o, In r) { o += user(r); }},
    {"AUTH_TYPE", [](Out o, In r) { o += user(r).empty() ? "" : "Basic"; }},
    {"SERVER_NAME", [](Out o, In r) { o += cgi::server_name(request(r)); }},
    {"SERVER_ADDR", [](Out o, In r) { o += request(r).server.address; }},
    {"SERVER_PORT", [](Out o, In r) { ascii::append(o, cgi::server_port(request(r))); }},
    {"SERVER_PROTOCOL", [](Out o, In r) { o += request(r).protocol(); }},
    {"SERVER_SOFTWARE", [](Out o, In) { o += cgi::server_software; }},
    {"TIME", [](Out o, In) { append_time(o, "%Y%m%d%H%M%S"); }},
    {"TIME_YEAR", [](Out o, In) { append_time(o, "%Y"); }},
    {"TIME_MON", [](Out o, In) { append_time(o, "%m"); }},
    {"TIME_DAY", [](Out o, In) { append_time(o, "%d"); }},
    {"TIME_HOUR", [](Out o, In) { append_time(o, "%H"); }},
    {"TIME_MIN", [](Out o, In) { append_time(o, "%M"); }},
    {"TIME_SEC", [](Out o, In) { append_time(o, "%S"); }},
    {"TIME_WDAY", [](Out o, In) { append_time(o, "%w"); }},
});

}  // namespace

std::optional<std::size_t> find_fact(std::string_view name) {
    for (std::size_t i = 0; i < facts.size(); ++i) {
        if (is_among(name, facts[i].names)) return i;
    }
    return std::nullopt;
}

void append_fact(std::string& out, std::size_t fact, const Round& round) {
    facts[fact].append(out, round);
}

}  // namespace foregate::htaccess
