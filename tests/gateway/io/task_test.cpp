#include "foregate/gateway/io/task.hpp"

#include <gtest/gtest.h>

#include "gateway/on_loop.hpp"

namespace foregate::test {
namespace {

Task<std::unique_ptr<int>> boxed(int value, bool waits) {
    if (waits) co_await Loop::current().yield();
    if (value < 0) throw std::domain_error("negative");
    co_return std::make_unique<int>(value);
}

Task<> caller_of_sleeper(Journal& journal, Condition& condition) {
    const Journal::Farewell farewell(journal, "caller ended");
    co_await sleeper(journal, "callee", condition);
}

TEST(Task, StartsWhenCalledAndNeedsNoLoopUnlessItWaits) {
    auto task = boxed(7, false);
    ASSERT_TRUE(task.done());
    EXPECT_EQ(*task.await_resume(), 7);
}

TEST(Task, ItsValueOrExceptionReachesItsCallerWhetherOrNotItWaited) {
    Journal journal;
    on_loop([&]() -> Task<> {
        for (int round = 0; round < 2; ++round) {
            const auto box = co_await boxed(round, round == 1);
            journal.note(std::to_string(*box));
            try {
                co_await boxed(-1, round == 1);
            } catch (const std::domain_error& error) {
                journal.note(error.what());
            }
        }
    });
    EXPECT_EQ(journal.text(), "0, negative, 1, negative");
}

TEST(Task, DestroyingItCancelsAllThatItAwaitsFromTheInsideOut) {
    Journal journal;
    on_loop([&]() -> Task<> {
        Condition condition;
        {
            const Task<> task = caller_of_sleeper(journal, condition);
        }
        condition.notify();
        co_await Loop::current().yield();
    });
    EXPECT_EQ(journal.text(), "callee ended, caller ended");
}

TEST(Task, OneThatIsCancelledAfterItsWakeUpNeverResumes) {
    Journal journal;
    on_loop([&]() -> Task<> {
        Condition condition;
        Task<> task = sleeper(journal, "a", condition);
        condition.notify();
        task = {};
        co_await Loop::current().yield();
    });
    EXPECT_EQ(journal.text(), "a ended");
}

TEST(Task, MovingItKeepsItRunningAndCancelsTheOneThatItReplaces) {
    Journal journal;
    on_loop([&]() -> Task<> {
        Condition condition;
        Task<> replaced = sleeper(journal, "a", condition);
        Task<> moved = sleeper(journal, "b", condition);
        replaced = std::move(moved);
        condition.notify();
        co_await replaced;
    });
    EXPECT_EQ(journal.text(), "a ended, b woke, b ended");
}

TEST(Task, ALongRunOfAwaitsDoesNotGrowTheStack) {
    int sum = 0;
    on_loop([&]() -> Task<> {
        for (int round = 0; round < 50000; ++round) {
            const auto box = co_await boxed(1, round % 2 == 0);
            sum += *box;
        }
    });
    EXPECT_EQ(sum, 50000);
}

}  // namespace
}  // namespace foregate::test
