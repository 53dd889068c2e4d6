#pragma once

#include <poll.h>

#include <cstdint>
#include <functional>
#include <list>
#include <vector>

#include "foregate/gateway/io/timer.hpp"
#include "foregate/gateway/process/child.hpp"

namespace foregate {

/// A number of like processes that are kept running: our workers, or a FastCGI pool. A clean exit
/// is replaced at once, and crashes in a row ever more slowly.
class Crew {
public:
    struct Plan {
        std::string name;
        unsigned size = 1;
        std::function<Child()> start;
        /// A count that grows with the work given. A quick exit with no work is a crash too.
        std::function<std::uint64_t()> work_given = [] { return 0; };
        /// A count that grows with the work taken up. A crash amid work does not show ill health.
        std::function<std::uint64_t()> work_taken = [] { return 0; };
        /// Hears false while every member keeps failing to start and none is running.
        std::function<void(bool)> on_health = [](bool) {};
    };

    explicit Crew(Plan plan) : plan_(std::move(plan)), seats_(plan_.size) {}

    /// Starts every member. Throws if one cannot be started.
    void start();
    /// Reaps the members that have exited, and replaces those that are due.
    void tend();
    /// Signals every member, and replaces none from now on.
    void dismiss(int signal);

    /// The status of the member that exited last, if any has.
    [[nodiscard]] std::optional<ExitStatus> last_exit() const { return last_exit_; }
    [[nodiscard]] bool running() const;
    /// Adds what tend() waits for to `events`, and returns when it is due without one.
    Time watch(std::vector<pollfd>& events) const;
    /// Until this is called, a member that exits is not replaced: its start has failed.
    void replace_from_now_on() { replaces_ = true; }

private:
    struct Seat {
        std::optional<Child> child;
        Time started;
        std::uint64_t work_before = 0;
        std::uint64_t taken_at_last_exit = 0;
        unsigned crashes = 0;        // In a row.
        unsigned failed_starts = 0;  // In a row.
        Time restart = never;
    };

    void fill(Seat& seat) const;
    void on_exit(Seat& seat, pid_t pid, ExitStatus status) const;
    static void back_off(Seat& seat, const std::string& cause);

    Plan plan_;
    std::list<Seat> seats_;
    std::optional<ExitStatus> last_exit_;
    bool replaces_ = false;
};

}  // namespace foregate
