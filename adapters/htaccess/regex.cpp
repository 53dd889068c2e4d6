#include "foregate/adapters/htaccess/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace foregate::htaccess {
namespace {

// PCRE2 counts steps afresh at each place where a match could start, so those places share a total.
constexpr std::size_t steps_from_one_start = 1'000'000;
constexpr std::size_t steps_from_all_starts = 20'000'000;
constexpr std::uint32_t heap_kib = 8192;

struct Workspace {
    Workspace() {
        if (!data || !context) throw std::bad_alloc();
        pcre2_set_heap_limit(context.get(), heap_kib);
    }

    std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data{
        pcre2_match_data_create(Groups().size(), nullptr), pcre2_match_data_free};
    std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context{
        pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

PCRE2_SPTR bytes(std::string_view text) {
    return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

}  // namespace

Regex::Regex(std::string_view pattern, bool any_case, const Directive& directive,
             const Reading& reading)
    : place_(reading.place(directive)) {
    int error = 0;
    PCRE2_SIZE offset = 0;
    std::uint32_t options = PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY | PCRE2_DUPNAMES;
    if (any_case) options |= PCRE2_CASELESS;
    code_.reset(pcre2_compile(bytes(pattern), pattern.size(), options, &error, &offset, nullptr),
                pcre2_code_free);
    if (!code_) {
        std::array<PCRE2_UCHAR, 160> cause{};
        pcre2_get_error_message(error, cause.data(), cause.size());
        directive.fail("its pattern is not valid: ", reinterpret_cast<const char*>(cause.data()));
    }
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);  // Where it fails, PCRE2 interprets.
    pcre2_pattern_info(code_.get(), PCRE2_INFO_ALLOPTIONS, &options);
    is_anchored_ = (options & PCRE2_ANCHORED) != 0;
}

bool Regex::matches(std::string_view subject, Groups* groups) const {
    thread_local const Workspace space;
    const std::size_t starts = is_anchored_ ? 1 : subject.size() + 1;
    const std::size_t steps = std::min(steps_from_one_start, steps_from_all_starts / starts);
    pcre2_set_match_limit(space.context.get(), static_cast<std::uint32_t>(steps));
    const auto match = [&](std::uint32_t options) {
        return pcre2_match(code_.get(), bytes(subject), subject.size(), 0, options,
                           space.data.get(), space.context.get());
    };
    int count = match(0);
    if (count == PCRE2_ERROR_JIT_STACKLIMIT) count = match(PCRE2_NO_JIT);
    if (count == PCRE2_ERROR_NOMATCH) return false;
    if (count < 0) {
        throw Undecided(place_ + ": its pattern takes too much work on this request; simplify it");
    }
    if (groups == nullptr) return true;

    *groups = {};
    const std::size_t filled = count == 0 ? groups->size() : static_cast<std::size_t>(count);
    const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(space.data.get());
    for (std::size_t i = 0; i < filled; ++i, ends += 2) {
        if (ends[0] < ends[1]) (*groups)[i] = subject.substr(ends[0], ends[1] - ends[0]);
    }
    return true;
}

}  // namespace foregate::htaccess
