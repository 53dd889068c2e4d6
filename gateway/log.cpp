#include "foregate/gateway/log.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <ctime>
#include <stdexcept>
#include <utility>

namespace foregate::log {
namespace {

using namespace std::chrono_literals;

constexpr auto level_names = std::to_array<std::string_view>({"debug", "info", "warning", "error"});
constexpr std::size_t max_stderr_line = 4000;

std::atomic<Level> threshold = Level::info;

void append_escaped(std::string& out, std::string_view text) {
    unsigned previous = 0;
    for (const char c : text) {
        const unsigned byte = static_cast<unsigned char>(c);
        // Terminals also obey U+0080 to U+009F, which are C2 80 to C2 9F in UTF-8.
        const bool is_c1 = std::exchange(previous, byte) == 0xc2 && byte >= 0x80 && byte < 0xa0;
        if (is_c1) out.pop_back();
        if (is_c1 || ascii::is_control(c)) {
            out.append(byte < 0x10 ? "\\x0" : "\\x").append(ascii::Digits(byte, 16).view());
        } else {
            out += c;
        }
    }
}

void emit(std::string_view entries) {
    while (!entries.empty()) {
        const ssize_t written = ::write(STDERR_FILENO, entries.data(), entries.size());
        if (written < 0 && errno != EINTR) return;
        if (written > 0) entries.remove_prefix(static_cast<std::size_t>(written));
    }
}

std::string timestamp() {
    const std::time_t now = std::time(nullptr);
    std::tm utc{};
    gmtime_r(&now, &utc);
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &utc)};
}

std::string begin_entry(Level level, std::string_view message) {
    std::string entry = ascii::concat(timestamp(), " [", ::getpid(), "] ",
                                      level_names.at(static_cast<std::size_t>(level)), ": ");
    append_escaped(entry, message);
    return entry;
}

}  // namespace

void set_level(std::string_view name) {
    const auto* found = std::ranges::find_if(
        level_names, [name](std::string_view level) { return ascii::iequals(level, name); });
    if (found == level_names.end()) {
        throw std::invalid_argument(
            ascii::concat("\"", name, "\" is not one of debug, info, warning and error"));
    }
    threshold = static_cast<Level>(found - level_names.begin());
}

std::string escaped(std::string_view text) {
    std::string out;
    append_escaped(out, text);
    return out;
}

void write(Level level, std::string_view message, std::string_view detail) {
    if (level < threshold) return;
    std::string entry = begin_entry(level, message);
    while (!detail.empty()) append_escaped(entry.append("\n    "), ascii::take_until(detail, '\n'));
    emit(entry += '\n');
}

bool Throttle::allows() {
    const Time now = Clock::now();
    Time next = next_;
    return now >= next && next_.compare_exchange_strong(next, now + 10s);
}

// A write for each line would let one talkative script hold its loop up.
void StderrLines::feed(std::string_view bytes) {
    if (Level::warning < threshold) return;
    const std::string start = begin_entry(Level::warning, source_ + ": ");
    std::string entries;
    for (const char c : bytes) {
        if (c != '\n') line_ += c;
        if (c != '\n' && line_.size() < max_stderr_line) continue;
        if (line_.ends_with('\r')) line_.pop_back();
        if (line_.empty()) continue;
        // Up to this size, no other process's entry can come in between.
        if (entries.size() + start.size() + line_.size() >= PIPE_BUF)
            emit(std::exchange(entries, {}));
        append_escaped(entries += start, line_);
        entries += '\n';
        line_.clear();
    }
    emit(entries);
}

}  // namespace foregate::log
