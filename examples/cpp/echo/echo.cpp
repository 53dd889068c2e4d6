// Sends an upload back as it arrives, through read and write listeners. It holds no thread, and
// reads only while the client keeps up, so a body of any size takes little memory.
//
//     echo [ADDRESS...]
#include <foregate/gateway/handlers.hpp>
#include <foregate/gateway/log.hpp>
#include <foregate/gateway/server.hpp>

using namespace foregate;

namespace {

// Whichever is_ready() ends the loop, its listener brings us back.
void copy_what_is_ready(AsyncContext& context) {
    while (context.is_ready() && context.input().is_ready()) context.write(context.input().read());
}

void echo(Call& call) {
    call.respond(ResponseHead(200, {{"Content-Type", "application/octet-stream"}}));
    const auto context = call.start_async(10min);
    context->set_write_listener(copy_what_is_ready);
    context->set_read_listener({.on_data_available = copy_what_is_ready,
                                .on_all_data_read = [](AsyncContext& done) { done.complete(); }});
}

}  // namespace

int main(int argc, char** argv) try {
    const ServerSettings settings{.bind = Texts(argv + 1, argv + argc)};
    const RouteSettings streamed{.path = "/", .stream_body = true};
    Server server(settings, {{streamed, callback_handler(echo)}});
    return server.run();
} catch (const std::exception& error) {
    log::error(error.what());
    return exit_failed_start;
}
