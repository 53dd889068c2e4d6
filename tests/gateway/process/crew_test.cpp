#include "foregate/gateway/process/crew.hpp"

#include <gtest/gtest.h>

#include <csignal>

#include "foregate/gateway/process/supervisor.hpp"
#include "gateway/process/shell.hpp"

namespace foregate::test {
namespace {

using namespace std::chrono_literals;

class CrewTest : public testing::Test {
protected:
    Crew& hire(unsigned size = 1) {
        return supervisor.hire({.name = "pool",
                                .size = size,
                                .start =
                                    [this] {
                                        ++starts;
                                        if (script.empty())
                                            throw std::runtime_error("nothing to run");
                                        return spawn(shell(script));
                                    },
                                .work_given = [this] { return serves ? ++work : work; },
                                .on_health = [this](bool now_healthy) { healthy = now_healthy; }});
    }

    void step_until(const std::function<bool()>& holds) {
        const Time deadline = Clock::now() + patience;
        while (!holds()) {
            if (Clock::now() >= deadline) throw std::runtime_error("the crew is stuck");
            supervisor.step({}, deadline);
        }
    }

    /// Takes one step, in which the crew's only seat falls empty for `delay`.
    void expect_back_off(const Crew& crew, Duration delay) {
        const Time before = Clock::now();
        supervisor.step({}, before + patience);
        std::vector<pollfd> running;
        const Time due = crew.watch(running);
        if (!running.empty() && Clock::now() >= before + delay) return;  // We were held up.
        EXPECT_TRUE(running.empty() && due >= before + delay && due <= Clock::now() + delay)
            << "after start " << starts;
    }

    std::string script;
    bool serves = false;
    std::uint64_t work = 0;
    unsigned starts = 0;
    bool healthy = true;
    Supervisor supervisor;
};

TEST_F(CrewTest, ACleanExitAfterWorkIsReplacedAtOnce) {
    script = "exit 0";
    serves = true;
    hire().replace_from_now_on();
    for (unsigned expected = 2; expected < 9; ++expected) {
        supervisor.step({}, Clock::now() + patience);
        EXPECT_EQ(starts, expected);
    }
    EXPECT_TRUE(healthy);
}

TEST_F(CrewTest, CrashesInARowDoubleTheDelayAndThenCountAsIllHealth) {
    script = "exit 1";
    Crew& crew = hire();
    crew.replace_from_now_on();
    for (const auto delay : {50ms, 100ms, 200ms, 400ms}) {
        expect_back_off(crew, delay);
        EXPECT_TRUE(healthy);
        step_until([&] { return crew.running(); });
    }
    step_until([&] { return !healthy; });
    EXPECT_EQ(starts, 5U);
    step_until([&] { return crew.running(); });
    EXPECT_TRUE(healthy);
}

TEST_F(CrewTest, AQuickCleanExitWithoutWorkIsACrash) {
    script = "exit 0";
    Crew& crew = hire();
    crew.replace_from_now_on();
    expect_back_off(crew, 50ms);
}

TEST_F(CrewTest, OnlyTheFirstStartMayThrow) {
    script = "exit 1";
    Crew& crew = hire();
    crew.replace_from_now_on();
    script.clear();
    step_until([&] { return starts == 2; });
    script = "exec sleep 60";
    step_until([&] { return crew.running(); });
    script.clear();
    EXPECT_THROW(hire(), std::runtime_error);
}

TEST_F(CrewTest, AMemberThatFailsItsStartIsReportedAndNotReplaced) {
    script = "exit 4";
    const Crew& crew = hire();
    step_until([&] { return !crew.running(); });
    EXPECT_EQ(crew.last_exit().value_or(ExitStatus{}).code, 4);
    std::vector<pollfd> events;
    EXPECT_TRUE(crew.watch(events) == never);
}

TEST_F(CrewTest, ADismissedCrewIsSignalledAndNotReplaced) {
    script = "exec sleep 60";
    Crew& crew = hire(3);
    crew.replace_from_now_on();
    crew.dismiss(SIGTERM);
    step_until([&] { return !crew.running(); });
    EXPECT_EQ(crew.last_exit().value_or(ExitStatus{}).signal, SIGTERM);
    EXPECT_EQ(starts, 3U);
}

}  // namespace
}  // namespace foregate::test
