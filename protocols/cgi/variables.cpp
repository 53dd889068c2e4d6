#include "foregate/protocols/cgi/variables.hpp"

namespace foregate::cgi {

std::string_view server_name(const Request& request) {
    if (!request.host.empty()) return request.host_name();
    if (!request.server.address.empty()) return request.server.address;
    return "localhost";
}

std::uint16_t server_port(const Request& request) {
    if (request.server.port != 0) return request.server.port;
    // A Unix socket has no port, so give the one that the client used.
    std::string_view port = request.host.substr(request.host_name().size());
    ascii::take_until(port, ':');
    return ascii::parse_decimal<std::uint16_t>(port).value_or(request.secure ? 443 : 80);
}

std::string header_variable(std::string_view header_name) {
    // `X_User`, and under PHP `X.User`, would pass for an `X-User` that a proxy vouches for.
    static constexpr ascii::Alphabet unambiguous{"-"};
    if (!unambiguous.spells(header_name)) return {};
    // HTTP clients take HTTP_PROXY for their proxy ("httpoxy"). The framing is already undone.
    for (const std::string_view dropped : {"Proxy", "Content-Length", "Transfer-Encoding"}) {
        if (ascii::iequals(header_name, dropped)) return {};
    }
    std::string variable = ascii::iequals(header_name, "Content-Type") ? "" : "HTTP_";
    for (const char c : header_name) variable += c == '-' ? '_' : ascii::upper(c);
    return variable;
}

void for_each_script_variable(const Request& request, const ScriptLocation& script,
                              const Environment& overrides, const VariableSink& set) {
    static const Environment none;
    const Environment& of_site = script.variables != nullptr ? *script.variables : none;
    const auto offer = [&](std::string_view name, std::string_view value) {
        if (!overrides.contains(name) && !of_site.contains(name)) set(name, value);
    };
    for (const auto& [name, value] : overrides) set(name, value);
    for (const auto& [name, value] : of_site) {
        if (!overrides.contains(name)) set(name, value);
    }
    offer("GATEWAY_INTERFACE", "CGI/1.1");
    offer("SERVER_SOFTWARE", server_software);
    offer("REDIRECT_STATUS", "200");  // php-cgi refuses to run without it.
    for_each_variable(request, script.name_size, [&](Variable variable, std::string_view value) {
        offer(variable_names[static_cast<std::size_t>(variable)], value);
    });
    if (!script.file.empty()) offer("SCRIPT_FILENAME", script.file);

    const auto chosen_root = overrides.find("DOCUMENT_ROOT");
    const std::string_view root =
        chosen_root == overrides.end() ? script.document_root : chosen_root->second;
    if (!root.empty()) {
        offer("DOCUMENT_ROOT", root);
        const auto changed = of_site.find("PATH_INFO");
        const std::string_view path_info =
            changed != of_site.end() ? changed->second : request.path.after(script.name_size);
        // Given REDIRECT_URL too, php-cgi runs this file, which the client chose. A script may
        // start it under any name.
        if (!path_info.empty() && !of_site.contains("REDIRECT_URL")) {
            offer("PATH_TRANSLATED", ascii::concat(root, path_info));
        }
    }
    for_each_joined_header(request, [&](std::string_view name, std::string_view value) {
        const std::string variable = header_variable(name);
        if (!variable.empty()) offer(variable, value);
    });
}

}  // namespace foregate::cgi
