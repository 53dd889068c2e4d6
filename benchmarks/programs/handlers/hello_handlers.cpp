// Says hello through the library, with any kind of handler on any I/O model.

#include <chrono>
#include <ctime>
#include <iostream>
#include <span>
#include <string>

#include "foregate/gateway/handlers.hpp"
#include "foregate/gateway/server.hpp"

namespace {

using std::chrono::microseconds;

constexpr std::string_view hello = "Hello, world!";

std::chrono::nanoseconds thread_cpu_time() {
    timespec now{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

// By the wall clock, threads that share a core would count each other's turns as their own work.
void burn(microseconds work) {
    if (work == microseconds::zero()) return;
    const auto end = thread_cpu_time() + work;
    while (thread_cpu_time() < end) {
    }
}

foregate::ResponseHead hello_head() {
    foregate::ResponseHead head(200, {{"Content-Type", "text/plain"}});
    head.set_content_length(hello.size());
    return head;
}

std::shared_ptr<foregate::Handler> make_handler(const std::string& kind, microseconds work) {
    const auto coroutine = [work](foregate::Exchange& exchange) -> foregate::Task<> {
        burn(work);
        exchange.respond(hello_head());
        co_await exchange.write(hello);
    };
    const auto function = [work](foregate::Call& call) {
        burn(work);
        call.respond(hello_head());
        call.write(hello);
    };
    if (kind == "coroutine") return foregate::coroutine_handler(coroutine);
    if (kind == "callback") return foregate::callback_handler(function);
    if (kind == "blocking") return foregate::blocking_handler(function);
    throw std::invalid_argument("no kind of handler is called " + kind);
}

int serve(std::span<char*> arguments) {
    if (arguments.size() != 5) throw std::invalid_argument("it takes five arguments");
    const foregate::ServerSettings settings{
        .bind = {arguments[0]},
        .workers = static_cast<unsigned>(std::stoul(arguments[2])),
        .io_threads = static_cast<unsigned>(std::stoul(arguments[3])),
    };
    const microseconds work(std::stoi(arguments[4]));
    return foregate::Server(settings, {{"/", make_handler(arguments[1], work)}}).run();
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return serve({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::cerr << "hello_handlers: " << error.what() << "\nusage: hello_handlers HOST:PORT "
                  << "coroutine|callback|blocking WORKERS IO_THREADS CPU_MICROSECONDS\n";
        return foregate::exit_bad_setting;
    }
}
