#include "foregate/protocols/http/selection.hpp"

#include "foregate/protocols/ascii.hpp"
#include "foregate/protocols/http/date.hpp"

namespace foregate {
namespace {

enum class Comparison : bool { weak, strong };

std::string_view opaque_part(std::string_view tag) {
    return tag.substr(tag.starts_with("W/") ? 2 : 0);
}

/// Nothing if the request has no such header.
std::optional<bool> matches(const Request& request, std::string_view name, std::string_view etag,
                            Comparison comparison) {
    std::optional<bool> found;
    request.for_each_item(name, [&](std::string_view tag) {
        const bool same = comparison == Comparison::weak ? opaque_part(tag) == opaque_part(etag)
                                                         : tag == etag && tag == opaque_part(tag);
        found = found.value_or(false) || same || tag == "*";
    });
    return found;
}

std::optional<std::time_t> date_in(const Request& request, std::string_view name) {
    const auto value = request.header(name);
    return value ? parse_date(*value) : std::nullopt;
}

// §13.2.2
unsigned check_preconditions(const Request& request, const Validators& validators) {
    if (const auto match = matches(request, "If-Match", validators.etag, Comparison::strong)) {
        if (!*match) return 412;
    } else if (validators.modified > date_in(request, "If-Unmodified-Since").value_or(INT64_MAX)) {
        return 412;
    }
    const bool reads = request.method == "GET" || request.method == "HEAD";
    if (const auto match = matches(request, "If-None-Match", validators.etag, Comparison::weak)) {
        if (*match) return reads ? 304 : 412;
    } else if (reads && date_in(request, "If-Modified-Since") >= validators.modified) {
        return 304;
    }
    return 200;
}

bool range_still_applies(const Request& request, const Validators& validators) {
    const auto condition = request.header("If-Range");
    return !condition || (condition->starts_with('"') && *condition == validators.etag) ||
           parse_date(*condition) == validators.modified;
}

// A number that is too large to hold is still past the end.
std::optional<std::uint64_t> position(std::string_view digits) {
    if (digits.empty() || !std::ranges::all_of(digits, ascii::is_digit)) return std::nullopt;
    return ascii::parse_decimal(digits).value_or(UINT64_MAX);
}

/// Nothing if it is malformed. Its size is 0 if it is past the end.
std::optional<ByteRange> read_range(std::string_view text, std::uint64_t size) {
    if (text.find('-') == std::string_view::npos) return std::nullopt;
    const std::string_view first_text = ascii::take_until(text, '-');
    const auto last = text.empty() && !first_text.empty() ? UINT64_MAX : position(text);
    if (!last) return std::nullopt;
    if (first_text.empty()) return ByteRange{size - std::min(size, *last), std::min(size, *last)};
    const auto first = position(first_text);
    if (!first || *first > *last) return std::nullopt;
    if (*first >= size) return ByteRange{0, 0};
    return ByteRange{*first, std::min(*last, size - 1) - *first + 1};
}

Selection select_ranges(std::string_view header, std::uint64_t size) {
    Selection whole{200, {}};
    if (!ascii::iequals(ascii::take_until(header, '='), "bytes")) return whole;
    if (header.find('-') == std::string_view::npos) return whole;
    Selection parts{206, {}};
    for (std::uint64_t total = 0; !header.empty();) {
        const std::string_view text = ascii::trim(ascii::take_until(header, ','));
        if (text.empty()) continue;
        const std::optional<ByteRange> range = read_range(text, size);
        if (!range) return whole;
        if (range->size > 0) parts.ranges.push_back(*range);
        total += range->size;
        if (total > size || parts.ranges.size() > max_ranges) return whole;
    }
    if (parts.ranges.empty()) parts.status = 416;
    return parts;
}

}  // namespace

Selection select(const Request& request, std::uint64_t size, const Validators& validators) {
    const bool is_plain = std::ranges::none_of(request.fields, [](const Field& field) {
        return ascii::istarts_with(field.name, "If-") || ascii::iequals(field.name, "Range");
    });
    if (is_plain) return {200, {}};
    const unsigned status = check_preconditions(request, validators);
    const auto range = request.header("Range");
    if (status != 200 || !range || size == 0 || request.method != "GET" ||
        !range_still_applies(request, validators)) {
        return {status, {}};
    }
    return select_ranges(*range, size);
}

bool accepts_coding(const Request& request, std::string_view coding) {
    std::optional<bool> named;
    bool any = false;
    request.for_each_item("Accept-Encoding", [&](std::string_view item) {
        const std::string_view name = ascii::trim(ascii::take_until(item, ';'));
        item = ascii::trim(item);
        const bool refused = ascii::istarts_with(item, "q=0") &&
                             item.find_first_not_of(".0", 2) == std::string_view::npos;
        if (ascii::iequals(name, coding)) named = !refused;
        if (name == "*") any = !refused;
    });
    return named.value_or(any);
}

}  // namespace foregate
