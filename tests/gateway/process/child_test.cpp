#include "foregate/gateway/process/child.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>

#include "foregate/gateway/io/pipe.hpp"
#include "gateway/process/shell.hpp"

namespace foregate::test {
namespace {

std::string ending_of(Child child) {
    await_readable(child.fd());
    return child.status().value_or(ExitStatus{.code = -1}).describe();
}

// A shell and its background job, which both hold `output` open.
Child family(Pipe& output) {
    Command command = shell("(echo ready; exec sleep 60) & wait");
    command.stdio[1] = output.writer.get();
    Child child = spawn(command);
    output.writer = {};
    EXPECT_EQ(read_some(output.reader), "ready\n");
    return child;
}

TEST(Child, TellsHowItEnded) {
    EXPECT_EQ(ending_of(spawn(shell("exit 3"))), "exited with status 3");
    EXPECT_EQ(ending_of(spawn(shell("kill -HUP $$"))), "was killed by SIGHUP");
}

TEST(Child, ASignalReachesItsWholeGroup) {
    Pipe output;
    Child child = family(output);
    EXPECT_FALSE(child.status());
    EXPECT_TRUE(child.signal(SIGTERM));
    EXPECT_EQ(read_some(output.reader), "");
    EXPECT_EQ(ending_of(std::move(child)), "was killed by SIGTERM");
}

TEST(Child, DestroyingItKillsItsGroupAndLeavesNoZombie) {
    Pipe output;
    const pid_t pid = family(output).pid();
    EXPECT_EQ(::waitpid(pid, nullptr, WNOHANG), -1);
    EXPECT_EQ(read_some(output.reader), "");
}

TEST(Child, ItsBackgroundJobSurvivesItsOwnExit) {
    Pipe input;
    Pipe output;
    Command command = shell("exec 3<&0; (read line <&3; echo survived) &");
    command.stdio = {input.reader.get(), output.writer.get(), STDERR_FILENO};
    EXPECT_EQ(ending_of(spawn(command)), "exited with status 0");
    input.writer = {};
    output.writer = {};
    EXPECT_EQ(read_some(output.reader), "survived\n");
}

}  // namespace
}  // namespace foregate::test
