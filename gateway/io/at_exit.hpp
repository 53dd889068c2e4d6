#pragma once

#include <utility>

namespace foregate {

/// Calls a function when its scope ends, as it also does when a task is cancelled.
template <class Function>
class AtExit {
public:
    explicit AtExit(Function function) : function_(std::move(function)) {}
    AtExit(const AtExit&) = delete;
    AtExit& operator=(const AtExit&) = delete;
    ~AtExit() { function_(); }

private:
    Function function_;
};

}  // namespace foregate
