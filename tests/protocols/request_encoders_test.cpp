#include <gtest/gtest.h>

#include "foregate/protocols/scgi/request.hpp"
#include "foregate/protocols/uwsgi/request.hpp"

namespace foregate::test {
namespace {

using namespace std::string_literals;

template <class Encoder>
std::string encoded(std::initializer_list<std::pair<std::string, std::string>> variables) {
    Encoder encoder;
    for (const auto& [name, value] : variables) encoder.add(name, value);
    return std::move(encoder).finish();
}

TEST(Scgi, TheLengthComesFirstAsInTheSpecificationsExample) {
    EXPECT_EQ(encoded<scgi::RequestEncoder>({{"REQUEST_METHOD", "POST"},
                                             {"REQUEST_URI", "/deepthought"},
                                             {"CONTENT_LENGTH", "27"}}),
              "70:CONTENT_LENGTH\00027\0SCGI\0001\0REQUEST_METHOD\0POST\0"
              "REQUEST_URI\0/deepthought\0,"s);
}

TEST(Scgi, NoVariableRepeatsOrAddsAnother) {
    EXPECT_EQ(encoded<scgi::RequestEncoder>({{"SCGI", "2"}, {"A", "b\0C\0d"s}}),
              "28:CONTENT_LENGTH\0000\0SCGI\0001\0A\0b\0,"s);
}

TEST(Uwsgi, SizesAreSixteenBitsWithTheLowOnesFirst) {
    const std::string value(0x182, 'x');
    EXPECT_EQ(encoded<uwsgi::RequestEncoder>({{"K", ""}, {"L", value}}),
              "\0\x8c\1\0\1\0K\0\0\1\0L\x82\1"s + value);
}

TEST(Uwsgi, MoreThanAPacketHoldsIsRefused) {
    EXPECT_EQ(encoded<uwsgi::RequestEncoder>({{"K", std::string(65530, 'x')}}).size(), 65539U);
    EXPECT_THROW(encoded<uwsgi::RequestEncoder>({{"K", std::string(65531, 'x')}}), HttpError);
}

}  // namespace
}  // namespace foregate::test
