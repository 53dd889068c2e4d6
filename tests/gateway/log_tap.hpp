#pragma once

#include <thread>

#include "foregate/gateway/io/pipe.hpp"
#include "gateway/journal.hpp"

namespace foregate::test {

/// Copies what goes to stderr into a journal, for as long as it exists.
class LogTap : public Journal {
public:
    LogTap() {
        Pipe pipe;
        checked(::dup2(pipe.writer.get(), STDERR_FILENO), "dup2");
        reader_ = std::jthread([this, source = std::move(pipe.reader)] { copy(source); });
    }
    LogTap(const LogTap&) = delete;
    LogTap& operator=(const LogTap&) = delete;
    ~LogTap() { ::dup2(original_.get(), STDERR_FILENO); }

private:
    void copy(const UniqueFd& source) {
        std::string buffer(65536, '\0');
        for (;;) {
            const ssize_t got = ::read(source.get(), buffer.data(), buffer.size());
            if (got <= 0) return;
            const std::string_view text(buffer.data(), static_cast<std::size_t>(got));
            note(text);
            if (::write(original_.get(), text.data(), text.size()) < 0) return;
        }
    }

    UniqueFd original_ = duplicate(STDERR_FILENO);
    std::jthread reader_;
};

}  // namespace foregate::test
