#include "foregate/adapters/site/script_variables.hpp"

namespace foregate::site {

void rename_for_redirect(cgi::Environment& variables, std::string_view url, std::string_view query,
                         unsigned status) {
    cgi::Environment renamed{{"REDIRECT_STATUS", ascii::concat(status)},
                             {"REDIRECT_URL", std::string(url)}};
    if (!query.empty()) renamed["REDIRECT_QUERY_STRING"] = query;
    for (auto& [name, value] : variables) renamed.emplace("REDIRECT_" + name, std::move(value));
    variables = std::move(renamed);
}

// HTTPS and REMOTE_USER are not among them: sites behind a proxy do set those.
void drop_reserved(cgi::Environment& variables) {
    static constexpr auto reserved = std::to_array<std::string_view>(
        {"CONTENT_LENGTH", "DOCUMENT_ROOT", "GATEWAY_INTERFACE", "PATH_TRANSLATED", "REMOTE_ADDR",
         "REMOTE_PORT", "REQUEST_METHOD", "REQUEST_SCHEME", "REQUEST_URI", "SCRIPT_FILENAME",
         "SERVER_ADDR", "SERVER_NAME", "SERVER_PORT", "SERVER_PROTOCOL"});
    std::erase_if(variables, [](const auto& variable) {
        return std::ranges::find(reserved, variable.first) != reserved.end();
    });
}

void adapt_to_php(cgi::Environment& variables, const std::string& user) {
    // Given REDIRECT_URL, PHP takes itself for the target of Apache's Action: and drops PATH_INFO.
    if (!variables.at("PATH_INFO").empty()) variables.erase("REDIRECT_URL");
    // PHP would take it from the Authorization header, which we keep back once we have used it.
    if (!user.empty()) variables["PHP_AUTH_USER"] = user;
}

}  // namespace foregate::site
