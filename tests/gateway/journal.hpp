#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>

namespace foregate::test {

/// How long a test waits for something that must happen. Only a failing test waits so long.
inline constexpr std::chrono::seconds patience{20};

/// What has happened, in order. Any thread may write to it, or wait for an event.
class Journal {
public:
    /// Notes an event when it is destroyed, as a task's locals are when the task is cancelled.
    class Farewell {
    public:
        Farewell(Journal& journal, std::string event)
            : journal_(journal), event_(std::move(event)) {}
        Farewell(const Farewell&) = delete;
        Farewell& operator=(const Farewell&) = delete;
        ~Farewell() { journal_.note(event_); }

    private:
        Journal& journal_;
        std::string event_;
    };

    void note(std::string_view event) {
        const std::scoped_lock lock(mutex_);
        text_.append(text_.empty() ? "" : ", ").append(event);
        changed_.notify_all();
    }

    /// The events so far, joined by commas.
    std::string text() {
        const std::scoped_lock lock(mutex_);
        return text_;
    }

    /// Waits until text() holds `event`. Throws if it never does.
    void await(const std::string& event) {
        std::unique_lock lock(mutex_);
        if (!changed_.wait_for(lock, patience,
                               [&] { return text_.find(event) != std::string::npos; })) {
            throw std::runtime_error("\"" + event + "\" did not follow \"" + text_ + "\"");
        }
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::string text_;
};

}  // namespace foregate::test
