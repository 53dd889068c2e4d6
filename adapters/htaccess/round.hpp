#pragma once

#include "foregate/adapters/htaccess/htaccess.hpp"
#include "foregate/adapters/htaccess/reading.hpp"

namespace foregate::htaccess {

/// A scope that covers the request, and the folder whose file it is from.
struct Layer {
    const Scope* scope;
    const Folder* folder;
};

/// The state of one evaluation.
struct Round {
    explicit Round(const Visit& visited);

    /// A header, with its repeats joined.
    void append_header(std::string& out, std::string_view header) const;
    /// A variable's value, whatever the letter case of its name.
    [[nodiscard]] std::optional<std::string_view> variable(std::string_view wanted) const;
    /// With no value, it is removed.
    void set_variable(std::string_view wanted, std::optional<std::string> value) const;
    /// Whether a directive that was skipped could have set the variable.
    [[nodiscard]] bool doubts(std::string_view wanted) const;

    void refuse(unsigned status, std::string_view complaint = {});
    [[nodiscard]] bool is_answered() const {
        return ruling.action == Ruling::Action::refuse || ruling.action == Ruling::Action::redirect;
    }
    void trace(const auto&... parts) const {
        if (visit.trace) visit.trace(ascii::concat(parts...));
    }

    const Visit& visit;
    std::string_view name;                  // The last part of the file's path.
    std::vector<Layer> layers;              // In the order in which they merge: later ones win.
    std::vector<std::string_view> doubted;  // Variables that depend on doubted ones.
    Ruling ruling;

    // As rewriting has so far left them.
    std::string_view file;
    std::string_view path_info;
    std::string_view query;
};

}  // namespace foregate::htaccess
