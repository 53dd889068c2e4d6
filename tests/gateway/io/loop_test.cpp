#include "foregate/gateway/io/loop.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "gateway/on_loop.hpp"

namespace foregate::test {
namespace {

TEST(Loop, AnAdoptedTaskEndsByItselfOrIsCancelledBeforeTheLocals) {
    Journal journal;
    Condition soon;
    Condition unheard;
    on_loop([&]() -> Task<> {
        Loop& loop = Loop::current();
        loop.local<Journal::Farewell>(&journal, journal, "local ended");
        loop.adopt(sleeper(journal, "a", unheard));
        loop.adopt(sleeper(journal, "b", soon));
        soon.notify();
        co_await loop.yield();
    });
    EXPECT_EQ(journal.text(), "b woke, b ended, a ended, local ended");
}

Task<> failing(bool waits) {
    if (waits) co_await Loop::current().yield();
    throw std::runtime_error("on purpose");
}

TEST(Loop, ItOutlivesAnAdoptedTaskThatThrows) {
    bool survived = false;
    on_loop([&]() -> Task<> {
        Loop::current().adopt(failing(false));
        Loop::current().adopt(failing(true));
        co_await Loop::current().yield();
        survived = true;
    });
    EXPECT_TRUE(survived);
}

Task<> held_work(Journal& journal) {
    const Loop::Hold hold;
    co_await sleep_for(1ms);
    journal.note("worked");
}

TEST(Loop, AHoldKeepsItRunningAfterFinish) {
    Journal journal;
    on_loop([&]() -> Task<> { co_return Loop::current().adopt(held_work(journal)); });
    EXPECT_EQ(journal.text(), "worked");
}

TEST(Loop, EachOwnerHasOneLocalOnEachLoop) {
    const std::array<char, 2> owners{};
    for (int loops = 0; loops < 2; ++loops) {
        on_loop([&]() -> Task<> {
            EXPECT_EQ(++Loop::current().local<int>(&owners.front(), 10), 11);
            EXPECT_EQ(Loop::current().local<int>(&owners.back(), 20), 20);
            EXPECT_EQ(Loop::current().local<int>(&owners.front(), 30), 11);
            co_return;
        });
    }
}

TEST(Loop, ATaskThatKeepsYieldingStarvesNoTimer) {
    bool expired = false;
    on_loop([&]() -> Task<> {
        Timer timer([&] { expired = true; });
        timer.expire_at(deadline_after(1ms));
        while (!expired) co_await Loop::current().yield();
    });
    EXPECT_TRUE(expired);
}

TEST(Loop, WorkFromOtherThreadsRunsOnItsThreadAndWakesTasks) {
    std::vector<std::thread::id> ran_on;
    on_loop([&]() -> Task<> {
        Condition changed;
        const auto post_many = [&, remote = Loop::current().remote()] {
            for (int i = 0; i < 100; ++i) {
                remote.post([&] {
                    ran_on.push_back(std::this_thread::get_id());
                    changed.notify();
                });
            }
        };
        const std::jthread first(post_many);
        const std::jthread second(post_many);
        while (ran_on.size() < 200) co_await changed.wait();
    });
    EXPECT_EQ(std::ranges::count(ran_on, std::this_thread::get_id()), 200);
}

TEST(Loop, WorkPostedAfterItsEndIsDropped) {
    Loop::Remote remote;
    const auto runs = std::make_shared<int>(0);
    {
        Loop loop;
        remote = loop.remote();
        remote.post([&] { loop.stop(); });
        loop.run();
        remote.post([runs] { ++*runs; });
    }
    remote.post([runs] { ++*runs; });
    EXPECT_EQ(*runs, 0);
    EXPECT_EQ(runs.use_count(), 1);
}

TEST(Loop, BlockingWorkLeavesItFreeAndItsExceptionComesBack) {
    Journal journal;
    on_loop([&]() -> Task<> {
        const Task<> work = Loop::current().run_blocking([&] {
            journal.await("free");
            throw std::domain_error("thrown");
        });
        co_await Loop::current().yield();
        journal.note("free");
        try {
            co_await work;
        } catch (const std::domain_error& error) {
            journal.note(error.what());
        }
    });
    EXPECT_EQ(journal.text(), "free, thrown");
}

TEST(Loop, BlockingWorkOutlivesTheTaskThatAwaitedIt) {
    Journal journal;
    on_loop([&]() -> Task<> {
        Task<> work = Loop::current().run_blocking([&] {
            journal.note("begun");
            journal.await("cancelled");
            journal.note("finished");
        });
        journal.await("begun");
        work = {};
        journal.note("cancelled");
        const Task<> next = Loop::current().run_blocking([&] { journal.await("finished"); });
        co_await next;
    });
    EXPECT_EQ(journal.text(), "begun, cancelled, finished");
}

}  // namespace
}  // namespace foregate::test
