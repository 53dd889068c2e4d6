#include "foregate/gateway/guards/passwords.hpp"

#include <gtest/gtest.h>

#include "foregate/gateway/guards/password_hash.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

using namespace std::string_literals;

// What htpasswd makes of "pass word" with -B, -m, -s, -2 and -d.
constexpr std::array hashes{
    "$2y$05$58AswrxTLt80Lj2IuVW/HunPazMvw/yo5Q.8SpneUVSmCW0ls3.gq",
    "$apr1$y7/EnQEY$KrqTpqCcHjGgTqv8yBKyA/", "{SHA}2oguq15ANCGsJCWKX31fllwpyEk=",
    "$5$/xxFhFhNdPPMpJVD$JdmWJTL.SZKo1Dpq0HLlnCoSbayEqLrjXbu6ObWUSaD", "ebh9EX1mEwIOQ"};

TEST(PasswordHash, MatchesItsPasswordAndNoOther) {
    for (const std::string hash : hashes) {
        EXPECT_TRUE(is_known_hash(hash)) << hash;
        EXPECT_TRUE(password_matches("pass word", hash)) << hash;
        for (const std::string& wrong :
             {""s, "Pass word"s, "pass word\0x"s, hash, std::string(5000, 'x')}) {
            EXPECT_FALSE(password_matches(wrong, hash)) << hash;
        }
    }
}

TEST(PasswordHash, OneThatIsCutShortIsUnknownAndMatchesNothing) {
    for (const std::string whole : hashes) {
        const std::string hash = whole.substr(0, whole.size() - 1);
        EXPECT_FALSE(is_known_hash(hash)) << hash;
        EXPECT_FALSE(password_matches("pass word", hash)) << hash;
    }
}

TEST(PasswordHash, PlainTextAndLockedAccountsMatchNothing) {
    for (const char* hash : {"", "*", "*0", "!", "secret", "$apr1$", "{SHA}", "$9$a$b"}) {
        EXPECT_FALSE(is_known_hash(hash)) << hash;
        EXPECT_FALSE(password_matches(hash, hash)) << hash;
        EXPECT_FALSE(password_matches("", hash)) << hash;
    }
}

TEST(PasswordFile, IsReadAsPeopleSaveItAndAUsersFirstLineCounts) {
    const PasswordFile file("\xef\xbb\xbf"
                            "ann:1\r\n\r\n# bob:0\n  bob : 2 :Bob B\rann:3\ncy:4");
    std::string found;
    for (const auto& [user, entry] : file.users) {
        found += ascii::concat(user, "=", entry.hash, "@", entry.line, " ");
    }
    EXPECT_EQ(found, "ann=1@1 bob=2@4 cy=4@6 ");
}

TEST(PasswordFile, ABrokenLineIsNamed) {
    for (const std::string& line : {"bob"s, ":hash"s, "b\0o\0b\0:\0"s}) {
        const std::string message =
            message_of<std::invalid_argument>([&] { return PasswordFile("ann:1\n\n" + line); });
        EXPECT_TRUE(message.starts_with("line 3: ")) << message;
    }
}

TEST(BasicChallenge, QuotesItsRealm) {
    EXPECT_EQ(basic_challenge("a \"b\"\\\r\n"), R"(Basic realm="a \"b\"\\")");
}

}  // namespace
}  // namespace foregate::test
