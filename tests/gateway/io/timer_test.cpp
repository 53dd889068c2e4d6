#include "foregate/gateway/io/timer.hpp"

#include <gtest/gtest.h>

#include "gateway/on_loop.hpp"

namespace foregate::test {
namespace {

TEST(Timer, TimersExpireByDeadlineAndThenInTheOrderStarted) {
    Journal journal;
    on_loop([&]() -> Task<> {
        Timer a([&] { journal.note("a"); });
        Timer b([&] { journal.note("b"); });
        Timer c([&] { journal.note("c"); });
        b.expire_at(deadline_after(2ms));
        c.expire_at(deadline_after(2ms));
        a.expire_at(deadline_after(1ms));
        co_await sleep_for(3ms);
        EXPECT_FALSE(a.running());
    });
    EXPECT_EQ(journal.text(), "a, b, c");
}

TEST(Timer, OneThatIsCancelledPostponedOrDestroyedStaysSilent) {
    Journal journal;
    on_loop([&]() -> Task<> {
        std::array<std::optional<Timer>, 4> timers;
        for (auto& timer : timers) {
            timer.emplace([&] { journal.note("expired"); }).expire_at(deadline_after(1ms));
        }
        timers[0]->cancel();
        timers[1]->expire_at(deadline_after(1h));
        timers[2]->expire_at(never);
        timers[3].reset();
        co_await sleep_for(2ms);
    });
    EXPECT_EQ(journal.text(), "");
}

TEST(Timer, ItsFunctionMayRestartItAndDestroyAnotherThatIsDue) {
    Journal journal;
    on_loop([&]() -> Task<> {
        Condition done;
        auto victim = std::make_unique<Timer>([&] { journal.note("victim"); });
        Timer timer([&] {
            journal.note("tick");
            victim ? timer.expire_at(deadline_after(1ms)) : done.notify();
            victim.reset();
        });
        timer.expire_at(deadline_after(1ms));
        victim->expire_at(deadline_after(1ms));
        co_await done.wait();
    });
    EXPECT_EQ(journal.text(), "tick, tick");
}

TEST(Timer, ATimeoutOfZeroIsOff) { EXPECT_TRUE(deadline_after(0s) == never); }

}  // namespace
}  // namespace foregate::test
