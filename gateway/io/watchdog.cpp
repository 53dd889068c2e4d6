#include "foregate/gateway/io/watchdog.hpp"

#include <condition_variable>

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate {
namespace {

using namespace std::chrono_literals;

constexpr Duration too_long = 1s;

void report(const Loop& loop) {
    const char* route = loop.activity();
    log::warning("an event loop has been blocked for over a second, ",
                 route != nullptr ? "in the route " : "outside any route",
                 route != nullptr ? route : "",
                 ", and all of its connections wait; work that blocks belongs in a blocking "
                 "handler or in run_blocking");
}

void watch(const std::stop_token& stop, const std::vector<const Loop*>& loops) {
    ::pthread_setname_np(::pthread_self(), "foregate-watch");
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any nothing;
    std::vector<Time> reported(loops.size());
    while (!stop.stop_requested()) {
        // An event that has yet to begin cannot be late before this, so an idle server is left be.
        const Time now = Clock::now();
        Time next = now + too_long;
        for (std::size_t i = 0; i < loops.size(); ++i) {
            const Time since = loops[i]->busy_since();
            if (since == never || since == reported[i]) continue;
            if (now - since < too_long) {
                next = std::min(next, since + too_long);
            } else {
                reported[i] = since;
                report(*loops[i]);
            }
        }
        nothing.wait_until(lock, stop, next, [] { return false; });
    }
}

}  // namespace

std::jthread start_watchdog(std::vector<const Loop*> loops) {
    return std::jthread(watch, std::move(loops));
}

}  // namespace foregate
