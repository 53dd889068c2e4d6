#include "foregate/gateway/io/address.hpp"

#include <gtest/gtest.h>

namespace foregate::test {
namespace {

SocketAddress resolved(std::string_view text) { return Address(text).resolve().front(); }

TEST(Address, EachFormReadsBackAsItWasWritten) {
    for (const char* text : {"127.0.0.1:80", "[::1]:0", "unix:/a/b.sock"}) {
        EXPECT_EQ(resolved(text).text(), text);
        EXPECT_FALSE(Address(text).is_name());
        EXPECT_TRUE(resolved(text).is_local());
    }
    EXPECT_TRUE(Address("localhost:80").is_name());
}

TEST(Address, APortAloneFacesTheNetwork) {
    EXPECT_EQ(resolved(":80").text(), "0.0.0.0:80");
    EXPECT_FALSE(resolved(":80").is_local());
}

TEST(Address, AMappedAddressIsShownAsIpv4) {
    EXPECT_EQ(resolved("[::ffff:127.0.0.1]:80").text(), "127.0.0.1:80");
}

TEST(Address, RefusesWhatIsNoAddress) {
    for (const char* text : {"", "80", "a", "a:", "a:http", "a:65536", "[::1]", "::1", "unix:"}) {
        EXPECT_THROW(Address{text}, std::invalid_argument) << text;
    }
    EXPECT_THROW(Address("unix:" + std::string(108, 'a')), std::invalid_argument);
}

}  // namespace
}  // namespace foregate::test
