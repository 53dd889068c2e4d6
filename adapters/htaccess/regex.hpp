#pragma once

#include <memory>

#include "foregate/adapters/htaccess/reading.hpp"

struct pcre2_real_code_8;

namespace foregate::htaccess {

/// A rule's outcome for this request cannot be known. It holds the complaint, and means 403.
class Undecided : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Groups 0 to 9 of a match, as views of its subject.
using Groups = std::array<std::string_view, 10>;

/// A pattern with Apache's options and a limit on its work. Any thread may use it.
class Regex {
public:
    /// Throws Broken.
    Regex(std::string_view pattern, bool any_case, const Directive& directive,
          const Reading& reading);

    /// Changes `groups` only if it matches. Throws Undecided past the limit.
    bool matches(std::string_view subject, Groups* groups = nullptr) const;

private:
    std::shared_ptr<pcre2_real_code_8> code_;
    std::string place_;
    bool is_anchored_ = false;
};

}  // namespace foregate::htaccess
