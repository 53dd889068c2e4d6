#include "foregate/protocols/http/path.hpp"

#include <gtest/gtest.h>

#include "protocols/pieces.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {
namespace {

TEST(Path, IsDecodedOnceWithSlashesMergedAndDotsResolved) {
    for (const auto& [encoded, text] : {std::pair{"/", "/"},
                                        {"/a/b/", "/a/b/"},
                                        {"/a%20b+c%C3%a9", "/a b+c\xc3\xa9"},
                                        {"/%252e%252e/a", "/%2e%2e/a"},
                                        {"//a///b//", "/a/b/"},
                                        {"/a/./b/.", "/a/b/"},
                                        {"/a/b/..", "/a/"},
                                        {"/a//../b", "/b"},
                                        {"/../../a", "/a"},
                                        {"/..", "/"},
                                        {"/a/%2e%2E%2fb", "/b"},
                                        {"/.a/..b/...", "/.a/..b/..."}}) {
        EXPECT_EQ(Path(encoded).text(), text) << encoded;
    }
}

TEST(Path, RefusesBrokenEscapesAndNul) {
    for (const char* encoded : {"/%", "/%4", "/%4g", "/%g4", "/%%41", "/a%00"}) {
        EXPECT_EQ(refusal_of([&] { Path{encoded}; }), 400U) << encoded;
    }
}

TEST(Path, IsUnderWholeSegmentsOnly) {
    const Path path("//app/./page");
    for (const char* prefix : {"", "/app", "/app/page"}) EXPECT_TRUE(path.is_under(prefix));
    for (const char* prefix : {"/ap", "/App", "/app/page/a"}) EXPECT_FALSE(path.is_under(prefix));
}

TEST(Path, WhatFollowsAPrefixKeepsItsRepeatedSlashes) {
    const Path path("//cgi//go/http://a.test//b");
    EXPECT_EQ(path.after(0), "//cgi//go/http://a.test//b");
    EXPECT_EQ(path.after(std::string_view("/cgi/go").size()), "/http://a.test//b");
    EXPECT_EQ(path.after(path.text().size()), "");
    EXPECT_EQ(Path("/cgi/go").after(4), "/go");
}

TEST(Path, NoSpellingLeavesADotSegmentOrDisagreesWithItsRemainder) {
    Random random;
    for (int round = 0; round < 3000; ++round) {
        const std::string encoded =
            "/" + random.phrase({"/", "/", "%2f", ".", "..", "%2E", "a", "bc"}, 10);
        SCOPED_TRACE(encoded);
        const Path path(encoded);
        const std::string text(path.text());
        ASSERT_TRUE(text.starts_with('/'));
        ASSERT_FALSE(contains(text, "//") || contains(text + "/", "/./") ||
                     contains(text + "/", "/../"));
        for (std::size_t at = 0; at != std::string::npos; at = text.find('/', at + 1)) {
            ASSERT_FALSE(contains(ascii::concat(path.after(at), "/"), "/../"));
            ASSERT_EQ(Path(path.after(at)).text(), text.substr(at));
        }
    }
}

TEST(Path, EncodingEscapesWhatAUrlWouldMisreadAndDecodingUndoesIt) {
    EXPECT_EQ(encode_path("/a b/%?#\\\r\n\xc3\xa9/~x:@+"), "/a%20b/%25%3F%23%5C%0D%0A%C3%A9/~x:@+");
    for (int byte = 1; byte < 256; ++byte) {
        const std::string path{'/', 'a', static_cast<char>(byte), '4', '1'};
        EXPECT_EQ(Path(encode_path(path)).text(), path);
    }
}

}  // namespace
}  // namespace foregate::test
