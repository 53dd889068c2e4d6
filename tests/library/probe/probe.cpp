// probe run|start APP [FOLDER]: an app at /, and C++ routes that trade requests with it.
#include <foregate/adapters/wsgi/interpreter.hpp>
#include <foregate/gateway/handlers.hpp>
#include <foregate/gateway/log.hpp>
#include <foregate/gateway/process/signals.hpp>
#include <foregate/gateway/server.hpp>

#include <poll.h>

using namespace foregate;

namespace {

/// Dispatches to the path in the query.
void send_on(Call& call) {
    const auto context = call.start_async();
    context->add_listener({.on_complete = [](AsyncContext& ended) {
        log::info("C++ heard ", ended.request().target);
    }});
    context->dispatch(call.request().query);
}

void repeat(Call& call) {
    call.write(call.context() ? "C++ was sent " : "C++ was asked ");
    for (std::string bytes = call.read(); !bytes.empty(); bytes = call.read()) call.write(bytes);
}

void time_out(Call& call) { call.start_async(1ms); }

void serve_until_term(Server& server) {
    const Signals signals{SIGTERM, SIGINT};
    server.start();
    log::info("listening on ", server.urls().front(), " with 0 workers");
    pollfd arrival{.fd = signals.fd(), .events = POLLIN, .revents = 0};
    while (!signals.next()) ::poll(&arrival, 1, -1);
    server.stop();
}

}  // namespace

int main(int argc, char** argv) try {
    const Texts arguments(argv + 1, argv + argc);
    const ServerSettings settings{.bind = {"127.0.0.1:0"}, .chdir = argc > 3 ? argv[3] : ""};
    wsgi::Interpreter python(settings);
    Server server(settings, {{"/", python.app(arguments.at(1))},
                             {"/callback/send", callback_handler(send_on)},
                             {"/callback/repeat", callback_handler(repeat)},
                             {"/callback/time-out", callback_handler(time_out)},
                             {"/blocking/send", blocking_handler(send_on)},
                             {"/blocking/repeat", blocking_handler(repeat)},
                             {"/blocking/time-out", blocking_handler(time_out)}});
    if (arguments.at(0) == "run") return server.run(python);
    serve_until_term(server);
    return 0;
} catch (const std::exception& error) {  // The interpreter has ended by now.
    log::error("main caught: ", error.what());
    return 1;
}
