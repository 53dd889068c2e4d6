// What .htaccess files need from the disk, which adapters/htaccess never touches.
#pragma once

#include "foregate/adapters/site/folder.hpp"
#include "foregate/adapters/site/walk.hpp"

namespace foregate::site {

/// Finds a site's rules, and answers their questions, for one request. It may call leave_loop().
class RuleLookup final : public htaccess::World {
public:
    RuleLookup(Folder& folder, const Request& request) : folder_(folder), request_(request) {}

    /// The folders above `found` that have rules, outermost first. `mount` is the site's URL.
    [[nodiscard]] std::vector<htaccess::Folder> above(const Found& found, std::string_view mount,
                                                      std::uint64_t era) const;

    [[nodiscard]] bool test(Test test, const std::string& path) const override;
    [[nodiscard]] std::optional<std::string> authenticate(const std::string& file) const override;
    [[nodiscard]] std::string read(const std::string& file) const override;

private:
    Folder& folder_;
    const Request& request_;
};

}  // namespace foregate::site
