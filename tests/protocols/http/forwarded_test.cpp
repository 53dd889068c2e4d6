#include "foregate/protocols/http/forwarded.hpp"

#include <gtest/gtest.h>

#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

// The scheme and the client of a request from `peer`, as `scheme client`.
std::string seen(const std::string& trusted, const std::string& peer, std::string_view fields) {
    const auto request = parsed(head_of("GET /", fields));
    request->client = {.address = peer, .port = 4000};
    TrustedProxies(std::vector{trusted}).apply(*request);
    return ascii::concat(request->scheme(), " ", request->client.address);
}

bool trusts(const std::string& trusted, const std::string& peer) {
    return seen(trusted, peer, "X-Forwarded-Proto: https\r\n").starts_with("https");
}

std::string through_proxy(std::string_view hops) {
    return seen("10.0.0.0/8", "10.0.0.1", ascii::concat("X-Forwarded-For: ", hops, "\r\n"));
}

TEST(TrustedProxies, OnlyATrustedPeerIsBelieved) {
    const std::string fields = "x-forwarded-for: 192.0.2.7\r\nX-Forwarded-Proto: HTTPS\r\n";
    EXPECT_EQ(seen("10.0.0.1", "10.0.0.1", fields), "https 192.0.2.7");
    EXPECT_EQ(seen("10.0.0.1", "10.0.0.2", fields), "http 10.0.0.2");
    EXPECT_EQ(seen("", "10.0.0.1", fields), "http 10.0.0.1");
}

TEST(TrustedProxies, NetworksMatchToTheBit) {
    EXPECT_TRUE(trusts("172.16.0.0/12", "172.31.255.255"));
    EXPECT_FALSE(trusts("172.16.0.0/12", "172.32.0.0"));
    EXPECT_FALSE(trusts("172.16.0.0/12", "172.15.255.255"));
    EXPECT_TRUE(trusts("fc00::/7", "fdff::1"));
    EXPECT_FALSE(trusts("fc00::/7", "fe00::1"));
    EXPECT_TRUE(trusts("0.0.0.0/0", "192.0.2.1"));
    EXPECT_FALSE(trusts("0.0.0.0/0", "2001:db8::1"));
    EXPECT_TRUE(trusts("::1, 10.0.0.0/8", "::ffff:10.1.2.3"));
}

TEST(TrustedProxies, AUnixPeerIsTrustedOnlyByName) {
    EXPECT_TRUE(trusts("unix", ""));
    EXPECT_FALSE(trusts("unix", "127.0.0.1"));
    EXPECT_FALSE(trusts("::/0", ""));
}

TEST(TrustedProxies, TheClientIsTheLastHopThatIsNotTrusted) {
    EXPECT_EQ(through_proxy("10.9.9.9, 192.0.2.7, 10.0.0.2"), "http 192.0.2.7");
    EXPECT_EQ(through_proxy("192.0.2.6\r\nX-Forwarded-For: 192.0.2.7,,"), "http 192.0.2.7");
    EXPECT_EQ(through_proxy("10.0.0.3, 10.0.0.2"), "http 10.0.0.3");
}

TEST(TrustedProxies, AHopLosesItsPortAndBrackets) {
    EXPECT_EQ(through_proxy("192.0.2.7:5678"), "http 192.0.2.7");
    EXPECT_EQ(through_proxy("[2001:db8::1]:5678"), "http 2001:db8::1");
    EXPECT_EQ(through_proxy("2001:db8::1"), "http 2001:db8::1");
}

TEST(TrustedProxies, AHopThatIsNoAddressEndsTheWalk) {
    for (const char* hops : {"192.0.2.7, unknown", "<script>", "[", "[]", ":80"}) {
        EXPECT_EQ(through_proxy(hops), "http 10.0.0.1") << hops;
    }
}

TEST(TrustedProxies, AStarTrustsTheNearestHopAlone) {
    EXPECT_EQ(seen("*", "192.0.2.1",
                   "X-Forwarded-For: 192.0.2.3, 192.0.2.2\r\nX-Forwarded-Proto: https, http\r\n"),
              "http 192.0.2.2");
}

TEST(TrustedProxies, ABadEntryIsNamed) {
    for (const char* entry : {"proxy.test", "10.0.0.0/33", "::/129", "10.0.0.0/", "/8", "10.0.0"}) {
        const auto message = message_of<std::invalid_argument>([&] { trusts(entry, ""); });
        EXPECT_TRUE(contains(message, entry)) << entry;
    }
}

}  // namespace
}  // namespace foregate::test
