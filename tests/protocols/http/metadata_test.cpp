// What a response says of a file: its dates and its media type.
#include <gtest/gtest.h>

#include "foregate/protocols/http/date.hpp"
#include "foregate/protocols/http/media_type.hpp"

namespace foregate::test {
namespace {

TEST(Date, IsWrittenInThePresentFormatAndReadInAllThree) {
    EXPECT_EQ(format_date(784111777), "Sun, 06 Nov 1994 08:49:37 GMT");
    for (const char* text : {"Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT",
                             "Sun Nov  6 08:49:37 1994"}) {
        EXPECT_EQ(parse_date(text), 784111777) << text;
    }
}

TEST(Date, SurvivesTheRoundTripFromBefore1970ToAfter2038) {
    for (std::time_t time = -1'000'000'000; time < 5'000'000'000; time += 7'654'321) {
        ASSERT_EQ(parse_date(format_date(time)), time);
    }
}

TEST(Date, OtherTextIsNoDate) {
    for (const char* text : {"", "0", "Sun, 06 Nov 1994", "Sun, 06 Nov 1994 08:49:37 CET",
                             "Sun, 06 Nov 1994 25:49:37 GMT", "Sun, 06 Nov 1994 08:49:37 GMT, x"}) {
        EXPECT_FALSE(parse_date(text)) << text;
    }
}

TEST(MediaType, FollowsTheLastSuffixInAnyLetterCase) {
    EXPECT_EQ(media_type_of("app.min.mjs"), "text/javascript");
    EXPECT_EQ(media_type_of("PHOTO.JPG"), "image/jpeg");
    EXPECT_EQ(media_type_of("a.7z"), "application/x-7z-compressed");
    EXPECT_EQ(media_type_of("a.tar.zst"), "application/zstd");
    for (const char* name : {"", "html", "a.", "a.html.zzz", "a.html/b"}) {
        EXPECT_EQ(media_type_of(name), unknown_media_type) << name;
    }
}

}  // namespace
}  // namespace foregate::test
