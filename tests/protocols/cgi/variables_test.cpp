#include "foregate/protocols/cgi/variables.hpp"

#include <gtest/gtest.h>

#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

using cgi::Environment;

Environment variables_of(const Request& request, const cgi::ScriptLocation& script = {},
                         const Environment& overrides = {}) {
    Environment variables;
    cgi::for_each_script_variable(
        request, script, overrides, [&](std::string_view name, std::string_view value) {
            EXPECT_TRUE(variables.emplace(name, value).second) << name << " is set twice";
        });
    return variables;
}

constexpr cgi::ScriptLocation go_script{
    .name_size = 7, .file = "/srv/cgi/go", .document_root = "/srv"};

TEST(CgiVariables, DescribeTheRequestAndTheScript) {
    const auto request =
        parsed(head_of("POST /cgi/go/a%20b//c?q=%20", "Content-Type: a/b\r\nContent-Length: 3\r\n"
                                                      "Authorization: Basic eDp5\r\n"));
    request->client = {.address = "192.0.2.1", .port = 4000};
    request->server = {.address = "192.0.2.2", .port = 8000};
    const Environment expected{
        {"CONTENT_LENGTH", "3"},
        {"CONTENT_TYPE", "a/b"},
        {"DOCUMENT_ROOT", "/srv"},
        {"GATEWAY_INTERFACE", "CGI/1.1"},
        {"HTTP_AUTHORIZATION", "Basic eDp5"},
        {"HTTP_HOST", "example.org"},
        {"PATH_INFO", "/a b//c"},
        {"PATH_TRANSLATED", "/srv/a b//c"},
        {"QUERY_STRING", "q=%20"},
        {"REDIRECT_STATUS", "200"},
        {"REMOTE_ADDR", "192.0.2.1"},
        {"REMOTE_PORT", "4000"},
        {"REQUEST_METHOD", "POST"},
        {"REQUEST_SCHEME", "http"},
        {"REQUEST_URI", "/cgi/go/a%20b//c?q=%20"},
        {"SCRIPT_FILENAME", "/srv/cgi/go"},
        {"SCRIPT_NAME", "/cgi/go"},
        {"SERVER_ADDR", "192.0.2.2"},
        {"SERVER_NAME", "example.org"},
        {"SERVER_PORT", "8000"},
        {"SERVER_PROTOCOL", "HTTP/1.1"},
        {"SERVER_SOFTWARE", std::string(cgi::server_software)},
    };
    EXPECT_EQ(variables_of(*request, go_script), expected);
}

TEST(CgiVariables, WhatIsUnknownIsAbsentButTheQueryIsAlwaysThere) {
    const Environment variables = variables_of(*parsed(head_of("GET /a")));
    EXPECT_EQ(variables.at("QUERY_STRING"), "");
    EXPECT_EQ(variables.at("SCRIPT_NAME"), "");
    EXPECT_EQ(variables.at("PATH_INFO"), "/a");
    for (const char* name :
         {"HTTPS", "CONTENT_LENGTH", "SCRIPT_FILENAME", "DOCUMENT_ROOT", "PATH_TRANSLATED"}) {
        EXPECT_FALSE(variables.contains(name)) << name;
    }
}

TEST(CgiVariables, HttpsIsOnForASecureRequest) {
    const auto request = parsed(head_of("GET /"));
    request->secure = true;
    EXPECT_EQ(variables_of(*request).at("HTTPS"), "on");
    EXPECT_EQ(variables_of(*request).at("REQUEST_SCHEME"), "https");
}

TEST(CgiVariables, RepeatedHeadersAreJoined) {
    const Environment variables = variables_of(
        *parsed(head_of("GET /", "X-A: 1\r\ncookie: a\r\nx-a: 2\r\nCookie: b\r\nX-A: 3\r\n")));
    EXPECT_EQ(variables.at("HTTP_X_A"), "1, 2, 3");
    EXPECT_EQ(variables.at("HTTP_COOKIE"), "a; b");
}

TEST(CgiVariables, HeadersThatCouldPassForOthersBecomeNone) {
    for (const char* name : {"Proxy", "pRoXy", "X_User", "X.User", "Content_Length",
                             "Content-Length", "Transfer-Encoding"}) {
        EXPECT_EQ(cgi::header_variable(name), "") << name;
    }
    const auto request = parsed(head_of("GET /", "X_User: forged\r\nX-User: real\r\n"));
    EXPECT_EQ(variables_of(*request).at("HTTP_X_USER"), "real");
}

TEST(CgiVariables, OverridesWin) {
    const Environment overrides{
        {"SERVER_SOFTWARE", "Apache"}, {"DOCUMENT_ROOT", "/www"}, {"HTTP_HOST", "b"}, {"A", "1"}};
    const Environment variables =
        variables_of(*parsed(head_of("GET /cgi/go/a")), go_script, overrides);
    for (const auto& [name, value] : overrides) EXPECT_EQ(variables.at(name), value);
    EXPECT_EQ(variables.at("PATH_TRANSLATED"), "/www/a");
}

TEST(CgiVariables, WithoutAHostTheServerIsNamedByItsAddress) {
    const auto request = parsed("GET / HTTP/1.0\r\n\r\n");
    EXPECT_EQ(cgi::server_name(*request), "localhost");
    request->server.address = "192.0.2.2";
    EXPECT_EQ(cgi::server_name(*request), "192.0.2.2");
}

TEST(CgiVariables, OnAUnixSocketThePortIsTheOneThatTheClientUsed) {
    EXPECT_EQ(cgi::server_port(*parsed(head_of("GET http://[::1]:81/"))), 81);
    const auto request = parsed(head_of("GET /"));
    EXPECT_EQ(cgi::server_port(*request), 80);
    request->secure = true;
    EXPECT_EQ(cgi::server_port(*request), 443);
}

}  // namespace
}  // namespace foregate::test
