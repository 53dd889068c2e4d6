#include "foregate/gateway/io/ticket.hpp"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

namespace foregate::test {
namespace {

TEST(Ticket, ATakenTicketCannotBeWithdrawn) {
    Ticket ticket;
    EXPECT_FALSE(ticket.taken_at());
    const Time now = Clock::now();
    EXPECT_TRUE(ticket.take(now));
    EXPECT_FALSE(ticket.withdraw());
    EXPECT_TRUE(ticket.taken_at() == now);
}

TEST(Ticket, AWithdrawnTicketCannotBeTaken) {
    Ticket ticket;
    EXPECT_TRUE(ticket.withdraw());
    EXPECT_FALSE(ticket.take(Clock::now()));
    EXPECT_FALSE(ticket.taken_at());
}

TEST(Ticket, EachRaceHasOneWinner) {
    std::vector<Ticket> tickets(100000);
    std::size_t taken = 0;
    std::size_t withdrawn = 0;
    std::thread taker([&] {
        for (Ticket& ticket : tickets) taken += ticket.take(Clock::now()) ? 1 : 0;
    });
    for (Ticket& ticket : tickets) withdrawn += ticket.withdraw() ? 1 : 0;
    taker.join();
    EXPECT_EQ(taken + withdrawn, tickets.size());
}

}  // namespace
}  // namespace foregate::test
