#pragma once

#include <utility>

#include "foregate/adapters/htaccess/syntax.hpp"

namespace foregate::htaccess {

struct Rules;
struct Scope;

/// Whether `method` is among `names`. To Apache, GET and HEAD are one.
bool names_method(const Words& names, std::string_view method);

/// The request methods that the Limit and LimitExcept sections around a rule leave to it.
class Methods {
public:
    void narrow(Words names, bool except);
    [[nodiscard]] bool has(std::string_view method) const;

private:
    struct Limit {
        Words names;
        bool except;
    };
    std::vector<Limit> limits_;
};

/// Where in a file a directive stands, and so where what it says is kept.
struct Reading {
    /// The file, the line and the directive's name, to start a message.
    [[nodiscard]] std::string place(const Directive& directive) const;
    /// Remarks that the directive, or the part of it that `what` names, is skipped.
    void skip(const Directive& directive, std::string_view what = "it") const;
    /// Remarks that `what` cannot be evaluated, and returns the complaint for what it denies.
    [[nodiscard]] std::string deny(const Directive& directive, std::string_view what) const;

    std::string_view file;
    Rules* rules;
    Scope* scope;
    Methods methods;
};

}  // namespace foregate::htaccess
