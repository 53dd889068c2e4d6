#pragma once

#include <memory>
#include <span>

#include "foregate/gateway/handler.hpp"
#include "foregate/gateway/settings.hpp"

namespace foregate {

/// The route settings that only some backends take.
struct BackendSettings {
    // NOLINTBEGIN(readability-redundant-member-init): as in ServerSettings
    TextMap env{};
    unsigned processes = 0;
    TextMap interpreters{};
    bool warm = false;
    unsigned connections = 0;
    Texts scripts{};
    std::string fallback{};
    std::string front_controller = "index.php";
    TextMap php_ini{};
    Texts upstream{};
    std::string remote_root{};
    // NOLINTEND(readability-redundant-member-init)
};

inline constexpr auto backend_settings = [] {
    using S = BackendSettings;
    return std::to_array<Setting<S>>({
        {"env", &S::env,
         "The environment of what foregate starts, request variables for workers, and os.environ "
         "for an app. Programs inherit only PATH, LANG, LC_* and TZ"},
        {"processes", &S::processes,
         "The size of a pool, or the most CGI scripts at once, over all workers. Further requests "
         "queue",
         "for each core, 4 in a pool or 16 scripts"},
        {"interpreters", &S::interpreters,
         "Suffix to program, such as .py=python3, for scripts with no usable #! line or no run "
         "bit"},
        {"warm", &S::warm,
         "Fork Python and Perl scripts from an interpreter that has already started"},
        {"connections", &S::connections,
         "How many requests each address serves at once, over all workers. Further requests "
         "queue. It turns connection reuse on",
         "unknown"},
        {"scripts", &S::scripts, "Suffixes, such as .cgi, that are run as CGI and never sent"},
        {"fallback", &S::fallback, "The file for URLs that name none, as a single-page app needs"},
        {"front_controller", &S::front_controller,
         "The script for URLs that name no file. An empty text turns it off"},
        {"php_ini", &S::php_ini, "PHP's settings, such as memory_limit=256M"},
        {"upstream", &S::upstream,
         "unix:PATH or HOST:PORT of PHP workers that already run, to use and not start any"},
        {"remote_root", &S::remote_root, "The site's folder as those workers see it", "the same"},
    });
}();

/// What a route asks of its backend.
struct BackendSpec {
    /// The target as an absolute path, with no trailing slash.
    [[nodiscard]] std::string path() const;

    Texts target;                // A path, the words of a command, or addresses.
    std::filesystem::path base;  // An absolute folder, which relative paths start from.
    BackendSettings settings;
};

/// One kind of backend. Its name is a route's key, and a flag.
struct Backend {
    enum class Target : std::uint8_t { app, path, command, addresses };

    std::string_view name;
    Target target;
    std::string_view help;
    std::string_view settings;  // The names of the BackendSettings that it takes.
    /// Throws SettingError. Null for a backend that only the Python module can make.
    std::shared_ptr<Handler> (*make)(const BackendSpec&);
};

std::span<const Backend> backends();

/// The handler that a route gets for the key `name`: "cgi", "static" and so on. Relative paths
/// start from the current folder. Throws SettingError.
std::shared_ptr<Handler> backend_handler(std::string_view name, Texts target,
                                         BackendSettings settings = {});

}  // namespace foregate
