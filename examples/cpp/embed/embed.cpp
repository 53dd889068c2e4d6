// Serves a Flask app beside C++ handlers and CGI scripts. Run it from this folder, with a python3
// on PATH that has Flask.
//
//     embed [ADDRESS...]
#include <foregate/adapters/backend.hpp>
#include <foregate/adapters/wsgi/interpreter.hpp>
#include <foregate/gateway/handlers.hpp>
#include <foregate/gateway/log.hpp>
#include <foregate/gateway/server.hpp>

using namespace foregate;

namespace {

ResponseHead plain_text() { return ResponseHead(200, {{"Content-Type", "text/plain"}}); }

// On a loop: it awaits, and never blocks.
Task<> hello(Exchange& exchange) {
    exchange.respond(plain_text());
    co_await exchange.write("Hello from C++\n");
}

// On a pool: a slow disk holds up only this thread.
void free_space(Call& call) {
    const auto bytes = std::filesystem::space(".").available;
    call.respond(plain_text());
    call.write(std::to_string(bytes) + " bytes are free\n");
}

Task<> forbid_caching(Exchange& exchange, Handler& next) {
    exchange.edit_head([](ResponseHead& head) { head.add("Cache-Control", "no-store"); });
    co_await next.handle(exchange);
}

}  // namespace

int main(int argc, char** argv) try {
    const ServerSettings settings{.bind = Texts(argv + 1, argv + argc)};
    wsgi::Interpreter python(settings);
    const auto uncached = make_filter(forbid_caching);
    Server server(settings, {{"/", python.app("app:app"), {uncached}},
                             {"/hello", coroutine_handler(hello)},
                             {"/space", blocking_handler(free_space), {uncached}},
                             {"/cgi-bin", backend_handler("cgi", {"cgi-bin"})}});
    return server.run(python);
} catch (const std::exception& error) {
    log::error(error.what());
    return exit_failed_start;
}
