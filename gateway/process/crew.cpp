#include "foregate/gateway/process/crew.hpp"

#include <algorithm>

#include "foregate/gateway/log.hpp"

namespace foregate {
namespace {

using namespace std::chrono_literals;

constexpr auto first_delay = 50ms;
constexpr auto longest_delay = 5000ms;
constexpr Duration settled = 1s;  // A process that has lived this long did start.
constexpr unsigned hopeless_starts = 5;

}  // namespace

void Crew::start() {
    for (Seat& seat : seats_) fill(seat);
}

void Crew::fill(Seat& seat) const {
    seat.restart = never;
    seat.started = Clock::now();
    seat.work_before = plan_.work_given();
    seat.child.emplace(plan_.start());
}

void Crew::tend() {
    for (Seat& seat : seats_) {
        if (const auto status = seat.child ? seat.child->status() : std::nullopt) {
            if (replaces_) on_exit(seat, seat.child->pid(), *status);
            seat.child.reset();
            last_exit_ = status;
        }
        if (Clock::now() < seat.restart) continue;
        try {
            fill(seat);
        } catch (const std::exception& error) {
            ++seat.failed_starts;
            back_off(seat, error.what());
        }
    }
    plan_.on_health(std::ranges::any_of(seats_, [](const Seat& seat) {
        return seat.child || seat.failed_starts < hopeless_starts;
    }));
}

void Crew::on_exit(Seat& seat, pid_t pid, ExitStatus status) const {
    const Time now = Clock::now();
    const bool had_started = now - seat.started >= settled;
    const std::string event = ascii::concat(plan_.name, ": process ", pid, " ", status.describe());
    if (had_started) seat.crashes = 0;
    const std::uint64_t taken = plan_.work_taken();
    const bool took_work = std::exchange(seat.taken_at_last_exit, taken) != taken;
    seat.failed_starts = had_started || took_work ? 0 : seat.failed_starts + 1;
    if (!status.clean()) {
        back_off(seat, event);
    } else if (!had_started && plan_.work_given() == seat.work_before) {
        back_off(seat, event + " without serving; it must loop, accepting requests");
    } else {
        log::debug(event);
        seat.crashes = 0;
        seat.restart = now;
    }
}

void Crew::back_off(Seat& seat, const std::string& cause) {
    const auto delay = std::min(longest_delay, first_delay * (1 << std::min(seat.crashes++, 10U)));
    log::error(cause, "; starting another in ", delay.count(), " ms");
    seat.restart = Clock::now() + delay;
}

void Crew::dismiss(int signal) {
    replaces_ = false;
    for (Seat& seat : seats_) {
        seat.restart = never;
        if (seat.child) seat.child->signal(signal);
    }
}

bool Crew::running() const {
    return std::ranges::any_of(seats_, [](const Seat& seat) { return seat.child.has_value(); });
}

Time Crew::watch(std::vector<pollfd>& events) const {
    Time due = never;
    for (const Seat& seat : seats_) {
        if (seat.child) events.push_back({.fd = seat.child->fd(), .events = POLLIN, .revents = 0});
        due = std::min(due, seat.restart);
    }
    return due;
}

}  // namespace foregate
