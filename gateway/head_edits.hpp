#pragma once

#include <functional>
#include <vector>

#include "foregate/protocols/http/response_head.hpp"

namespace foregate {

/// What is to be done to a response's head before it goes: filters' edits, and the fields that
/// earlier handlers of the request left.
class HeadEdits {
public:
    void add(std::function<void(ResponseHead&)> edit) { edits_.push_back(std::move(edit)); }
    void keep(Field field) { kept_.emplace_back(field.name, field.value); }
    /// The request leaves the route whose filters asked for them.
    void drop_edits() { edits_.clear(); }

    [[nodiscard]] bool empty() const { return edits_.empty() && kept_.empty(); }
    /// The last edit to be added goes first.
    void apply(ResponseHead& head) &&;

private:
    std::vector<std::function<void(ResponseHead&)>> edits_;
    std::vector<std::pair<std::string, std::string>> kept_;
};

}  // namespace foregate
