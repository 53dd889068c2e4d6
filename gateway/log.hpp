// The error log: whole entries on stderr, from any thread or process. Control
// characters are escaped, so that no client's text can forge an entry or drive a terminal.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "foregate/gateway/io/timer.hpp"
#include "foregate/protocols/ascii.hpp"

namespace foregate::log {

enum class Level : std::uint8_t { debug, info, warning, error };

/// Takes a level's name. Throws std::invalid_argument.
void set_level(std::string_view name);

/// `text` as an entry would have it.
std::string escaped(std::string_view text);

/// The lines of `detail`, such as a traceback, follow the message, indented.
void write(Level level, std::string_view message, std::string_view detail = {});

void debug(const auto&... parts) { write(Level::debug, ascii::concat(parts...)); }
void info(const auto&... parts) { write(Level::info, ascii::concat(parts...)); }
void warning(const auto&... parts) { write(Level::warning, ascii::concat(parts...)); }
void error(const auto&... parts) { write(Level::error, ascii::concat(parts...)); }

/// Lets a warning that every request could raise through once in ten seconds.
class Throttle {
public:
    bool allows();

private:
    std::atomic<Time> next_;
};

/// Logs a backend's stderr line by line, under its name.
class StderrLines {
public:
    explicit StderrLines(std::string source) : source_(std::move(source)) {}
    StderrLines(const StderrLines&) = delete;
    StderrLines& operator=(const StderrLines&) = delete;
    ~StderrLines() {
        if (!line_.empty()) feed("\n");
    }

    void feed(std::string_view bytes);

private:
    std::string source_;
    std::string line_;
};

}  // namespace foregate::log
