#pragma once

#include <gtest/gtest.h>

#include "foregate/gateway/io/loop.hpp"
#include "gateway/journal.hpp"

namespace foregate::test {

using namespace std::chrono_literals;
using Scenario = std::function<Task<>()>;

inline Task<> play(const Scenario& scenario) {
    Timer watchdog([] {
        ADD_FAILURE() << "the loop is stuck";
        Loop::current().stop();
    });
    watchdog.expire_at(deadline_after(patience));
    try {
        co_await scenario();
    } catch (const std::exception& error) {
        ADD_FAILURE() << "the scenario threw: " << error.what();
    }
    Loop::current().finish();
    co_await sleep_for(2 * patience);  // The watchdog also covers any Hold that is left.
}

/// Runs a new loop on this thread until `scenario` has ended and no Hold is left.
inline void on_loop(const Scenario& scenario) {
    Loop loop;
    loop.remote().post([&] { loop.adopt(play(scenario)); });
    loop.run();
}

/// Suspends until it is cancelled.
inline Task<> hang() {
    Condition nothing;
    co_await nothing.wait();
}

/// Waits for `condition`. It notes `name woke` if it does, and `name ended` in any case.
inline Task<> sleeper(Journal& journal, std::string name, Condition& condition) {
    const Journal::Farewell farewell(journal, name + " ended");
    co_await condition.wait();
    journal.note(name + " woke");
}

}  // namespace foregate::test
