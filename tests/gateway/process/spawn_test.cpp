#include "foregate/gateway/process/spawn.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "foregate/gateway/process/signals.hpp"
#include "gateway/process/shell.hpp"

namespace foregate::test {
namespace {

std::string output_of(Command command) {
    Pipe pipe;
    command.stdio[1] = pipe.writer.get();
    const Child child = spawn(command);
    pipe.writer = {};
    std::string output;
    for (std::string more; !(more = read_some(pipe.reader)).empty();) output += more;
    return output;
}

TEST(Spawn, AProgramGetsItsArgumentsEnvironmentAndFolder) {
    Command command = shell(R"(echo "$0|$A|$HOME"; pwd)");
    command.arguments.emplace_back("two words");
    command.environment.emplace_back("A=b=c");
    command.folder = "/dev";
    EXPECT_EQ(output_of(command), "two words|b=c|\n/dev\n");
}

TEST(Spawn, AProgramInheritsOnlyThreeDescriptors) {
    const UniqueFd careless(::open("/dev/null", O_RDONLY));
    EXPECT_EQ(output_of(shell("ls /proc/$$/fd; true")), "0\n1\n2\n");
}

TEST(Spawn, StandardDescriptorsMayBeEachOthersSources) {
    Command command = shell("[ /proc/$$/fd/1 -ef /proc/$$/fd/2 ] || echo apart");
    command.stdio[2] = STDOUT_FILENO;
    EXPECT_EQ(output_of(command), "apart\n");
}

TEST(Spawn, AProgramHasDefaultSignalHandling) {
    const BlockedSignals blocked;
    const auto before = std::signal(SIGUSR1, SIG_IGN);
    EXPECT_EQ(output_of(shell("echo alive; kill -USR1 $$; echo survived")), "alive\n");
    static_cast<void>(std::signal(SIGUSR1, before));
}

TEST(Spawn, AProgramKeepsTheDescriptorLimitThatWeBeganWith) {
    const std::string original = output_of(shell("ulimit -n"));
    rlimit limit{};
    ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &limit), 0);
    --limit.rlim_cur;
    ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &limit), 0);
    EXPECT_EQ(output_of(shell("ulimit -n")), original);
    EXPECT_GT(raise_descriptor_limit(), 0U);
    EXPECT_EQ(output_of(shell("ulimit -n")), original);
}

TEST(Spawn, AFailureToStartGivesItsCauseAndLeavesNoZombie) {
#ifdef __SANITIZE_THREAD__
    GTEST_SKIP() << "ThreadSanitizer makes a fork of vfork, so the child cannot leave its errno";
#endif
    const auto error_of = [](const char* program, const char* folder) {
        Command command = shell("true");
        command.arguments.front() = program;
        command.folder = folder;
        try {
            spawn(command);
            return 0;
        } catch (const std::system_error& error) {
            return error.code().value();
        }
    };
    EXPECT_EQ(error_of("/bin/no-such-program", ""), ENOENT);
    EXPECT_EQ(error_of("/dev/null", ""), EACCES);
    EXPECT_EQ(error_of("/bin/sh", "/dev/null"), ENOTDIR);
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
}

}  // namespace
}  // namespace foregate::test
