// The request variables of RFC 3875 §4.1, which CGI, FastCGI and WSGI all pass on.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "foregate/protocols/ascii.hpp"
#include "foregate/protocols/http/request.hpp"

namespace foregate::cgi {

inline constexpr std::string_view server_software = "foregate/" FOREGATE_VERSION;

enum class Variable : std::uint8_t {
    request_method,
    request_uri,
    request_scheme,
    script_name,
    path_info,
    query_string,
    server_protocol,
    server_name,
    server_addr,
    server_port,
    remote_addr,
    remote_port,
    content_length,
    https,
    remote_user,
    auth_type,
};

/// Indexed by Variable.
inline constexpr auto variable_names = std::to_array<std::string_view>(
    {"REQUEST_METHOD", "REQUEST_URI", "REQUEST_SCHEME", "SCRIPT_NAME", "PATH_INFO", "QUERY_STRING",
     "SERVER_PROTOCOL", "SERVER_NAME", "SERVER_ADDR", "SERVER_PORT", "REMOTE_ADDR", "REMOTE_PORT",
     "CONTENT_LENGTH", "HTTPS", "REMOTE_USER", "AUTH_TYPE"});

std::string_view server_name(const Request& request);
std::uint16_t server_port(const Request& request);

/// Calls `set(Variable, value)` for each variable that does not come from a header. The first
/// `script_size` bytes of the path are the script's name.
void for_each_variable(const Request& request, std::size_t script_size, auto&& set) {
    set(Variable::request_method, request.method);
    set(Variable::request_uri, request.target);
    set(Variable::request_scheme, request.scheme());
    set(Variable::script_name, request.path.text().substr(0, script_size));
    set(Variable::path_info, request.path.after(script_size));
    set(Variable::query_string, request.query);
    set(Variable::server_protocol, request.protocol());
    set(Variable::server_name, server_name(request));
    set(Variable::server_addr, std::string_view(request.server.address));
    set(Variable::server_port, ascii::Digits(server_port(request)).view());
    set(Variable::remote_addr, std::string_view(request.client.address));
    set(Variable::remote_port, ascii::Digits(request.client.port).view());
    if (request.content_length) {
        set(Variable::content_length, ascii::Digits(*request.content_length).view());
    }
    if (request.secure) set(Variable::https, std::string_view("on"));
    if (!request.user.empty()) {
        set(Variable::remote_user, std::string_view(request.user));
        set(Variable::auth_type, std::string_view("Basic"));
    }
}

/// The variable that a header becomes, such as `HTTP_USER_AGENT`. Empty if it must become none.
std::string header_variable(std::string_view header_name);

/// Calls `set(name, value)` once for each header name, with repeated headers joined. A password
/// that we have checked is left out.
void for_each_joined_header(const Request& request, auto&& set) {
    const auto& fields = request.fields;
    std::array<std::uint8_t, 256> alike{};  // By fingerprint: 1, or 2 for more.
    for (const Field& field : fields) {
        std::uint8_t& count = alike[ascii::fingerprint(field.name)];
        count = count == 0 ? 1 : 2;
    }
    for (auto field = fields.begin(); field != fields.end(); ++field) {
        if (!request.user.empty() && ascii::iequals(field->name, "Authorization")) continue;
        if (alike[ascii::fingerprint(field->name)] == 1) {
            set(field->name, field->value);
            continue;
        }
        const auto same_name = [&](const Field& other) {
            return ascii::iequals(other.name, field->name);
        };
        if (std::any_of(fields.begin(), field, same_name)) continue;
        const std::string_view separator = ascii::iequals(field->name, "Cookie") ? "; " : ", ";
        std::string joined(field->value);
        for (auto other = field + 1; other != fields.end(); ++other) {
            if (same_name(*other)) joined.append(separator).append(other->value);
        }
        set(field->name, std::string_view(joined));
    }
}

using Environment = std::map<std::string, std::string, std::less<>>;

/// Where a request's script is. Workers that already run may have no file that we know of.
struct ScriptLocation {
    std::size_t name_size = 0;
    std::string_view file;
    std::string_view document_root;
    /// What a site's rules have set or changed, such as the SCRIPT_NAME after a rewrite.
    const Environment* variables = nullptr;
};

using VariableSink = std::function<void(std::string_view name, std::string_view value)>;

/// Calls `set(name, value)` once for each variable of a script in another process. `overrides`
/// are among them, and win.
void for_each_script_variable(const Request& request, const ScriptLocation& script,
                              const Environment& overrides, const VariableSink& set);

}  // namespace foregate::cgi
