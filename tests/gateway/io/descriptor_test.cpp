#include "foregate/gateway/io/descriptor.hpp"

#include <gtest/gtest.h>

#include "foregate/gateway/io/pipe.hpp"
#include "gateway/on_loop.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

struct Ends {
    Pipe pipe{O_NONBLOCK};
    Descriptor reader{std::move(pipe.reader)};
    Descriptor writer{std::move(pipe.writer)};
};

Task<> wait_readable(Descriptor& descriptor) { co_await descriptor.readable(); }

TEST(Descriptor, WriteAllWaitsForItsReader) {
    const std::string sent = patterned(1000000);
    std::string received;
    on_loop([&]() -> Task<> {
        Ends ends;
        const Task<int> writing = ends.writer.write_all(sent);
        EXPECT_FALSE(writing.done());
        for (std::string bytes; received.size() < sent.size(); received += bytes) {
            co_await ends.reader.readable();
            EXPECT_FALSE(ends.reader.read(bytes).ended());
        }
        const int error = co_await writing;
        EXPECT_EQ(error, 0);
    });
    EXPECT_TRUE(received == sent);
}

TEST(Descriptor, AReaderThatLeavesIsAnErrorAndNoSignal) {
    const std::string sent = patterned(1000000);
    on_loop([&]() -> Task<> {
        Ends ends;
        const Task<int> writing = ends.writer.write_all(sent);
        ends.reader = {};
        const int error = co_await writing;
        EXPECT_EQ(error, EPIPE);
    });
}

TEST(Descriptor, ItIsReadableForAsLongAsBytesAreUnread) {
    on_loop([]() -> Task<> {
        Ends ends;
        const bool early = co_await ends.reader.readable(deadline_after(1ms));
        EXPECT_FALSE(early);
        EXPECT_EQ(ends.writer.write("a").size, 1U);
        for (int waits = 0; waits < 3; ++waits) co_await ends.reader.readable();
    });
}

TEST(Descriptor, ACancelledWaitDoesNotDeafenTheNext) {
    on_loop([]() -> Task<> {
        Ends ends;
        {
            const Task<> cancelled = wait_readable(ends.reader);
        }
        ends.writer = {};
        co_await Loop::current().yield();
        co_await ends.reader.readable();
        std::string bytes;
        EXPECT_TRUE(ends.reader.read(bytes).ended());
    });
}

TEST(Descriptor, ReleasingItEndsItsWaitsAndLeavesItOpen) {
    on_loop([]() -> Task<> {
        Ends ends;
        const Task<> waiting = wait_readable(ends.reader);
        Descriptor heir(ends.reader.release());
        co_await waiting;
        EXPECT_EQ(ends.writer.write("a").size, 1U);
        co_await heir.readable();
    });
}

}  // namespace
}  // namespace foregate::test
