#include "foregate/adapters/htaccess/round.hpp"

#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

auto find_variable(cgi::Environment& variables, std::string_view name) {
    return std::ranges::find_if(
        variables, [&](const auto& variable) { return ascii::iequals(variable.first, name); });
}

}  // namespace

Round::Round(const Visit& visited)
    : visit(visited), name(visit.file.substr(visit.file.rfind('/') + 1)), file(visit.file),
      path_info(visit.path_info), query(visit.query) {}

void Round::append_header(std::string& out, std::string_view header) const {
    if (ascii::iequals(header, "Host")) {  // An absolute target overrules the field.
        out += visit.request.host;
        return;
    }
    std::string_view separator;
    for (const Field& field : visit.request.fields) {
        if (!ascii::iequals(field.name, header)) continue;
        out.append(separator).append(field.value);
        separator = ascii::iequals(header, "Cookie") ? "; " : ", ";
    }
}

std::optional<std::string_view> Round::variable(std::string_view wanted) const {
    const auto found = find_variable(visit.variables, wanted);
    if (found != visit.variables.end()) return found->second;
    if (visit.request.secure && ascii::iequals(wanted, "HTTPS")) return "on";
    return std::nullopt;
}

void Round::set_variable(std::string_view wanted, std::optional<std::string> value) const {
    const auto found = find_variable(visit.variables, wanted);
    if (found == visit.variables.end()) {
        if (value && !wanted.empty()) visit.variables.emplace(wanted, std::move(*value));
    } else if (value) {
        found->second = std::move(*value);
    } else {
        visit.variables.erase(found);
    }
}

bool Round::doubts(std::string_view wanted) const {
    while (take_prefix(wanted, "REDIRECT_")) {
    }
    const auto names_it = [&](std::string_view other) {
        return other.ends_with('*') ? ascii::istarts_with(wanted, other.substr(0, other.size() - 1))
                                    : ascii::iequals(wanted, other);
    };
    return std::ranges::any_of(doubted, names_it) ||
           std::ranges::any_of(layers, [&](const Layer& layer) {
               return std::ranges::any_of(layer.scope->environment.doubted, names_it);
           });
}

void Round::refuse(unsigned status, std::string_view complaint) {
    ruling.action = Ruling::Action::refuse;
    ruling.status = status;
    ruling.complaint = complaint;
    ruling.target.clear();
}

}  // namespace foregate::htaccess
