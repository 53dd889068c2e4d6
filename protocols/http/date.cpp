#include "foregate/protocols/http/date.hpp"

#include <array>
#include <clocale>
#include <cstdio>

namespace foregate {

std::string format_date(std::time_t time) {
    static constexpr std::array days{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    static constexpr std::array months{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                       "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    std::tm utc{};
    gmtime_r(&time, &utc);
    std::array<char, 80> text{};
    std::snprintf(text.data(), text.size(), "%s, %02d %s %04d %02d:%02d:%02d GMT",
                  days.at(static_cast<std::size_t>(utc.tm_wday)), utc.tm_mday,
                  months.at(static_cast<std::size_t>(utc.tm_mon)), utc.tm_year + 1900, utc.tm_hour,
                  utc.tm_min, utc.tm_sec);
    return text.data();
}

std::optional<std::time_t> parse_date(std::string_view text) {
    static auto* const neutral = ::newlocale(LC_TIME_MASK, "C", nullptr);
    const std::string terminated(text);
    for (const char* format : {"%a, %d %b %Y %T GMT", "%A, %d-%b-%y %T GMT", "%a %b %d %T %Y"}) {
        std::tm utc{};
        const char* end = ::strptime_l(terminated.c_str(), format, &utc, neutral);
        if (end != nullptr && *end == '\0') return ::timegm(&utc);
    }
    return std::nullopt;
}

}  // namespace foregate
