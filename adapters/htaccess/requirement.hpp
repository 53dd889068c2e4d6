// The tests that access rules are made of, in both syntaxes.
#pragma once

#include "foregate/adapters/htaccess/round.hpp"
#include "foregate/protocols/http/forwarded.hpp"

namespace foregate::htaccess {

/// A Require line, a group of them, or one word of Allow or Deny.
struct Requirement {
    enum class Kind : std::uint8_t {
        all_of,
        any_of,
        everyone,
        nobody,
        network,
        local,
        secure,
        variable,
        no_variable,
        method,
        valid_user,
        user,
        group,
        unknown,
    };

    Kind kind = Kind::any_of;
    bool negated = false;
    Methods methods;
    Words names;
    std::vector<Network> networks;
    std::vector<Requirement> members;
    std::string place;  // For Kind::unknown, the whole complaint.
};

/// Throws Broken.
Requirement read_require(const Directive& directive, const Reading& reading);
/// One word after `Allow from` or `Deny from`. Throws Broken.
Requirement read_client(std::string_view word, const Directive& directive, const Reading& reading);
/// Throws Broken where Apache would: a negation can never grant, so only RequireAll may hold one.
void add_member(Requirement& group, Requirement member, const Directive& directive);

/// Whether the Limit sections around it, or around any member, leave it this method.
bool applies(const Requirement& requirement, std::string_view method);

enum class Verdict : std::uint8_t { neutral, granted, denied, needs_user };

Verdict combine(Requirement::Kind group, Verdict a, Verdict b);

/// Decides requirements for one request. What it cannot evaluate counts against the request.
class Judge {
public:
    explicit Judge(const Round& round) : round_(round) {}

    void admit(std::string_view user, std::string_view group_file);
    /// The verdict of a member of a group of kind `parent`. `inverted` says that to grant here is
    /// to deny in the end.
    Verdict decide(const Requirement& requirement, Requirement::Kind parent, bool inverted = false);
    /// The complaint about a rule that it could not evaluate, or nothing.
    [[nodiscard]] const std::string& doubt() const { return doubt_; }

private:
    bool holds(const Requirement& requirement, bool inverted);
    bool has_variable(const Requirement& requirement, bool inverted);
    [[nodiscard]] bool is_in_group(const Words& groups) const;
    bool comes_from(const std::vector<Network>& networks);

    const Round& round_;
    std::optional<IpAddress> client_;  // Parsed when first needed.
    std::optional<std::string_view> user_;
    std::string_view group_file_;
    std::string doubt_;
};

}  // namespace foregate::htaccess
