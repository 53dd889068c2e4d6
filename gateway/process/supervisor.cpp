#include "foregate/gateway/process/supervisor.hpp"

#include <algorithm>

namespace foregate {

using namespace std::chrono_literals;

Crew& Supervisor::hire(Crew::Plan plan) {
    Crew& crew = crews_.emplace_back(std::move(plan));
    crew.start();
    return crew;
}

void Supervisor::step(std::initializer_list<int> fds, Time deadline) {
    std::vector<pollfd> events;
    for (const int fd : fds) events.push_back({.fd = fd, .events = POLLIN, .revents = 0});
    for (const Crew& crew : crews_) deadline = std::min(deadline, crew.watch(events));
    const Duration left = std::clamp<Duration>(deadline - Clock::now(), 0s, 1h);
    ::poll(events.data(), events.size(),
           static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count()));
    for (Crew& crew : crews_) crew.tend();
}

void Supervisor::shut_down(int signal) {
    for (Crew& crew : crews_) crew.dismiss(signal);
    const Time deadline = Clock::now() + 1s;
    while (std::ranges::any_of(crews_, &Crew::running) && Clock::now() < deadline) {
        step({}, deadline);
    }
    crews_.clear();
}

}  // namespace foregate
