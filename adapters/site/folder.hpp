#pragma once

#include "foregate/adapters/cgi/runner.hpp"
#include "foregate/adapters/htaccess/htaccess.hpp"
#include "foregate/adapters/site/documents.hpp"
#include "foregate/gateway/guards/passwords.hpp"
#include "foregate/gateway/route_table.hpp"

namespace foregate::site {

/// A route's folder: how it is set up, and what is known of its files. Any thread may use it.
struct Folder {
    enum class Kind : std::uint8_t { files, php, cgi };

    /// Throws SettingError.
    Folder(Kind its_kind, const BackendSpec& spec);

    /// Whether a name makes a file a script by the route's own settings.
    [[nodiscard]] bool names_php(std::string_view name) const;
    [[nodiscard]] bool names_cgi(std::string_view name) const;
    /// The root as PHP is to see it. `inode` is the root's. It may call leave_loop().
    std::string php_root(std::uint64_t inode);

    const Kind kind;
    const std::string root;
    const std::string remote_root;
    Texts scripts;        // Suffixes, with their dot.
    Texts lower_scripts;  // The same in lower case.
    Texts index;
    std::string fallback;  // From the root: `fallback`, or `front_controller`.
    const std::shared_ptr<cgi::Runner> cgi;

    // These two are set before it serves.
    std::shared_ptr<const RouteTable> routes;
    bool may_run_programs = true;

    files::ParsedFiles<htaccess::Rules> rules;
    files::ParsedFiles<std::string> texts;
    Passwords passwords;
    Documents documents;

private:
    files::BoundedMap<std::string> real_roots_{4096};
};

/// Whether a name ends in a suffix that PHP runs.
bool is_php_name(std::string_view name);

/// What a folder's rules are read from.
std::shared_ptr<const htaccess::Rules> read_rules(const std::string& file);

}  // namespace foregate::site
