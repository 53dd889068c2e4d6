#pragma once

#include "foregate/adapters/htaccess/regex.hpp"
#include "foregate/adapters/htaccess/round.hpp"

namespace foregate::htaccess {

/// How the flag B encodes back-references.
struct GroupEscaping {
    std::string only;  // If it is empty, all but letters, digits and `_`.
    bool space_as_plus = true;
};

/// What a template's references stand for.
struct Sources {
    const Round& round;
    const Groups& rule;              // $N
    const Groups& condition = rule;  // %N
    const GroupEscaping* escaping = nullptr;
    const std::string* place = nullptr;  // If set, a doubted variable throws Undecided, naming it.
};

/// Text with references in it, split up once so that a request only has to join the pieces.
class Template {
public:
    enum class Dialect : std::uint8_t {
        groups,   // $N alone.
        rewrite,  // Also %N and %{NAME}.
    };

    Template() = default;
    Template(std::string_view text, Dialect dialect);

    /// Cuts it at the first, or the last, `mark` that the rule's author wrote, and returns the
    /// rest. A mark that a reference brings in is thus never taken for one.
    std::optional<Template> split(char mark, bool at_last = false);
    /// A reference that we cannot evaluate, or nothing.
    [[nodiscard]] const std::string& unknown() const { return unknown_; }

    void append_to(std::string& out, const Sources& sources) const;
    [[nodiscard]] std::string expand(const Sources& sources) const;

private:
    enum class Kind : std::uint8_t { text, rule_group, condition_group, fact, header, variable };
    struct Piece {
        Kind kind;
        std::string text;
        std::size_t index = 0;
    };

    void add_text(char c);
    void add_reference(std::string_view name);

    std::vector<Piece> pieces_;
    std::string unknown_;
};

}  // namespace foregate::htaccess
