#include "foregate/gateway/slots.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <thread>

#include "gateway/on_loop.hpp"

namespace foregate::test {
namespace {

class SlotQueue : public testing::Test {
protected:
    Task<Slots::Slot> take() {
        Slots::Slot slot;
        const Task<> turn = queue.wait_until([&] { return (slot = slots.try_take()) != nullptr; });
        co_await turn;
        co_return slot;
    }

    Task<> use(std::string name) {
        const Slots::Slot slot = co_await take();
        journal.note(name);
        co_await Loop::current().yield();
    }

    Queue queue;
    Slots slots{queue, 1};
    Journal journal;
};

TEST_F(SlotQueue, NoMoreThanTheCountAreHeld) {
    on_loop([&]() -> Task<> {
        Slots two(queue, 2);
        Slots::Slot first = two.try_take();
        const Slots::Slot second = two.try_take();
        EXPECT_EQ(two.held(), 2U);
        EXPECT_FALSE(two.try_take());
        first.reset();
        EXPECT_TRUE(two.try_take());
        co_return;
    });
}

TEST_F(SlotQueue, ANewcomerDoesNotPassThoseWhoWait) {
    on_loop([&]() -> Task<> {
        Slots::Slot slot = slots.try_take();
        const Task<> first = use("first");
        const Task<> second = use("second");
        slot.reset();
        const Task<> newcomer = use("newcomer");
        co_await newcomer;
    });
    EXPECT_EQ(journal.text(), "first, second, newcomer");
}

TEST_F(SlotQueue, AWaiterThatIsCancelledAsItsTurnComesPassesItOn) {
    on_loop([&]() -> Task<> {
        Slots::Slot slot = slots.try_take();
        Task<> first = use("first");
        const Task<> second = use("second");
        slot.reset();
        first = {};
        co_await Loop::current().yield();
        EXPECT_EQ(journal.text(), "second");
    });
}

TEST_F(SlotQueue, ALoopThatEndsLeavesNoSlotHeldAndNobodyInLine) {
    on_loop([&]() -> Task<> {
        for (const char* name : {"holder", "waiter"}) Loop::current().adopt(use(name));
        co_return;
    });
    EXPECT_EQ(slots.held(), 0U);
    on_loop([&] { return use("next"); });
    EXPECT_EQ(journal.text(), "holder, next");
}

TEST_F(SlotQueue, TheLimitHoldsAcrossLoopsAndEveryWaiterIsServed) {
    std::atomic<int> inside = 0;
    std::atomic<int> served = 0;
    const Scenario contend = [&]() -> Task<> {
        for (int round = 0; round < 100; ++round) {
            const Slots::Slot slot = co_await take();
            EXPECT_EQ(++inside, 1);
            co_await Loop::current().yield();
            --inside;
            ++served;
        }
    };
    std::array<std::thread, 3> threads;
    for (std::thread& thread : threads) thread = std::thread([&] { on_loop(contend); });
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(served, 300);
}

TEST_F(SlotQueue, TheSlotOfADeadWorkerIsReclaimed) {
    const Scenario die_holding = [&]() -> Task<> {
        const Slots::Slot slot = co_await take();
        ::_exit(0);
    };
    const pid_t worker = checked(::fork(), "fork");
    if (worker == 0) {
        std::thread([&] { on_loop(die_holding); }).join();  // A worker's loops have new threads.
        ::_exit(1);
    }
    ASSERT_EQ(::waitpid(worker, nullptr, 0), worker);
    ASSERT_EQ(slots.held(), 1U);
    on_loop([&] { return use("heir"); });
    EXPECT_EQ(journal.text(), "heir");
}

}  // namespace
}  // namespace foregate::test
