#include "foregate/gateway/io/condition.hpp"

#include <gtest/gtest.h>

#include "gateway/on_loop.hpp"

namespace foregate::test {
namespace {

TEST(Condition, WakesEveryWaiterInOrderOnceTheNotifierHasSuspended) {
    Journal journal;
    on_loop([&]() -> Task<> {
        Condition condition;
        const Task<> first = sleeper(journal, "a", condition);
        const Task<> second = sleeper(journal, "b", condition);
        condition.notify();
        journal.note("notified");
        co_await second;
    });
    EXPECT_EQ(journal.text(), "notified, a woke, a ended, b woke, b ended");
}

TEST(Condition, AnEarlierNotificationIsForgottenSoTheDeadlineEndsTheWait) {
    on_loop([]() -> Task<> {
        Condition condition;
        condition.notify();
        const Time deadline = deadline_after(2ms);
        const bool in_time = co_await condition.wait(deadline);
        EXPECT_FALSE(in_time);
        EXPECT_TRUE(Clock::now() >= deadline);
    });
}

TEST(Condition, ANotificationBeforeTheDeadlineGivesTrue) {
    on_loop([]() -> Task<> {
        Condition condition;
        Timer notifier([&] { condition.notify(); });
        notifier.expire_at(deadline_after(1ms));
        const bool in_time = co_await condition.wait(deadline_after(1h));
        EXPECT_TRUE(in_time);
    });
}

TEST(Condition, ANotificationAtTheDeadlineWakesOnce) {
    Journal journal;
    on_loop([&]() -> Task<> {
        Condition condition;
        Timer notifier([&] { condition.notify(); });
        notifier.expire_at(deadline_after(1ms));
        co_await condition.wait(deadline_after(1ms));
        const Task<> later = sleeper(journal, "later", condition);
        co_await Loop::current().yield();
    });
    EXPECT_EQ(journal.text(), "later ended");
}

TEST(Condition, ItMayBeDestroyedBeforeItsWaitersResume) {
    Journal journal;
    on_loop([&]() -> Task<> {
        auto condition = std::make_unique<Condition>();
        const Task<> woken = sleeper(journal, "a", *condition);
        condition->notify();
        const Task<> abandoned = sleeper(journal, "b", *condition);
        condition.reset();
        co_await woken;
    });
    EXPECT_EQ(journal.text(), "a woke, a ended, b ended");
}

}  // namespace
}  // namespace foregate::test
