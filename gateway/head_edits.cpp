#include "foregate/gateway/head_edits.hpp"

#include <ranges>

namespace foregate {
namespace {

// Cookies add up, the later winning. Other fields of the earlier head take the place of a file's.
void merge(std::vector<std::pair<std::string, std::string>> earlier, ResponseHead& head) {
    const std::vector<std::string> later_cookies = head.values("Set-Cookie");
    const bool has_parts = head.status() == 206 && head.values("Content-Range").empty();
    std::erase_if(earlier, [&](const auto& field) {
        if (ascii::iequals(field.first, "Set-Cookie")) return false;
        return head.status() >= 400 || (has_parts && ascii::iequals(field.first, "Content-Type"));
    });
    head.remove("Set-Cookie");
    for (const auto& [name, value] : earlier) {
        if (!ascii::iequals(name, "Vary")) head.remove(name);
    }
    for (const auto& [name, value] : earlier) head.add(name, value);
    for (const std::string& cookie : later_cookies) head.add("Set-Cookie", cookie);
}

}  // namespace

void HeadEdits::apply(ResponseHead& head) && {
    if (!kept_.empty()) merge(std::move(kept_), head);
    for (const auto& edit : edits_ | std::views::reverse) edit(head);
}

}  // namespace foregate
