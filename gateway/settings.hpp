// Each setting is a field with its default, and one row in the table below its struct. The flag,
// the TOML key, the Python keyword, the help text and docs/settings.md all come from that row.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "foregate/gateway/io/timer.hpp"
#include "foregate/protocols/ascii.hpp"

namespace foregate {

using namespace std::chrono_literals;

/// A mistake in the settings, as opposed to a failure to start with good ones.
class SettingError : public std::runtime_error {
public:
    explicit SettingError(std::string_view key, const auto&... cause)
        : std::runtime_error(ascii::concat(key, ": ", cause...)) {}
};

/// Runs `read`, and blames `key` for a value that it cannot take.
auto read_setting(std::string_view key, auto&& read) {
    try {
        return read();
    } catch (const std::invalid_argument& error) {
        throw SettingError(key, error.what());
    }
}

using Bytes = std::uint64_t;
using Texts = std::vector<std::string>;
using TextMap = std::map<std::string, std::string, std::less<>>;

/// One row of a table of settings. The field's type decides how a value is written.
template <class Settings>
struct Setting {
    std::string_view name;
    std::variant<bool Settings::*, unsigned Settings::*, Bytes Settings::*, Duration Settings::*,
                 std::string Settings::*, std::filesystem::path Settings::*, Texts Settings::*,
                 TextMap Settings::*>
        field;
    std::string_view help;
    /// How to describe a default that is worked out at the start. The field is then 0 or empty.
    std::string_view automatic_default = {};  // NOLINT(readability-redundant-member-init)
};

// Every field has an initializer, so that a designated list may leave it out without a warning.
// NOLINTBEGIN(readability-redundant-member-init)

struct ServerSettings {
    Texts bind{};
    std::string socket_mode = "666";
    unsigned workers = 0;
    unsigned threads = 16;
    unsigned io_threads = 0;
    Duration keep_alive = 75s;
    Duration head_timeout = 10s;
    Duration io_timeout = 60s;
    Duration graceful_timeout = 30s;
    unsigned max_connections = 0;
    std::filesystem::path spool_dir{};
    Bytes max_spool = 0;
    Texts forwarded_allow_ips{"127.0.0.0/8", "::1", "unix"};
    std::string log_level = "info";
    std::string user{};
    std::string group{};
    std::filesystem::path chdir{};
    /// Files that no site may send, such as the one that these came from. It has no row.
    Texts private_files{};
};

inline constexpr auto server_settings = [] {
    using S = ServerSettings;
    return std::to_array<Setting<S>>({
        {"bind", &S::bind,
         "Where to listen: HOST:PORT, :PORT, [::]:PORT, unix:PATH or fd://N. Port 0 picks one",
         "127.0.0.1:8000; 0.0.0.0:$PORT if that is set"},
        {"socket_mode", &S::socket_mode, "Permissions of a Unix socket that we bind, in octal"},
        {"workers", &S::workers, "Worker processes", "1; $WEB_CONCURRENCY if that is set"},
        {"threads", &S::threads,
         "Most threads for apps or blocking handlers in a worker, started on demand. With 1, apps "
         "run on the main thread"},
        {"io_threads", &S::io_threads, "Event loops in a worker",
         "one for every 4 of the worker's share of the cores, from 1 to 4"},
        {"keep_alive", &S::keep_alive, "How long a connection may be idle between requests"},
        {"head_timeout", &S::head_timeout, "Time for a whole request head to arrive: then 408"},
        {"io_timeout", &S::io_timeout, "How long an upload or a download may stall"},
        {"graceful_timeout", &S::graceful_timeout, "Time for requests to finish after TERM"},
        {"max_connections", &S::max_connections,
         "Most connections in a worker. Further ones wait in the kernel's queue",
         "three quarters of the descriptor limit, which is raised"},
        {"spool_dir", &S::spool_dir, "Where large bodies wait, in files with no name",
         "$TMPDIR, else /var/tmp"},
        {"max_spool", &S::max_spool, "Most bytes that a worker keeps in spool_dir",
         "8 GiB, or half the free space if that is less"},
        {"forwarded_allow_ips", &S::forwarded_allow_ips,
         "Whose X-Forwarded-For and X-Forwarded-Proto are believed: addresses, networks, unix, "
         "or * for the nearest hop"},
        {"log_level", &S::log_level, "The least that is logged: debug, info, warning or error"},
        {"user", &S::user, "The user to become after binding, by name or number"},
        {"group", &S::group, "The group to become", "that of the user"},
        {"chdir", &S::chdir, "The folder to work in, and to import apps from"},
    });
}();

struct RouteSettings {
    std::string path = "/";
    std::string host{};
    Duration timeout = 60s;
    Duration queue_timeout = 30s;
    Bytes max_body = Bytes{1} << 30U;
    bool stream_body = false;
    bool internal = false;
    std::filesystem::path auth_file{};
    Texts deny{};
    TextMap headers{};
    Texts sendfile_roots{};
};

inline constexpr auto route_settings = [] {
    using S = RouteSettings;
    return std::to_array<Setting<S>>({
        {"path", &S::path, "The prefix that the route matches. The longest match wins"},
        {"host", &S::host, "The host name that the route matches", "any"},
        {"timeout", &S::timeout,
         "Time from the backend having the whole request until its response head (then 504), "
         "and time to finish once the client has left. A live stream is never cut"},
        {"queue_timeout", &S::queue_timeout,
         "Longest wait for a process or a thread: then 503 with Retry-After"},
        {"max_body", &S::max_body, "Larger request bodies get 413"},
        {"stream_body", &S::stream_body,
         "Start the backend before the whole body has arrived. For backends that need a length, a "
         "body "
         "without one is still spooled"},
        {"internal", &S::internal,
         "Only X-Accel-Redirect, a local Location or a dispatch reaches the route. "
         "Clients get 404"},
        {"auth_file", &S::auth_file,
         "An htpasswd file: Basic authentication, which sets REMOTE_USER"},
        {"deny", &S::deny,
         "Globs that are never served or run, in any letter case: 404. One with no slash matches a "
         "name at any depth"},
        {"headers", &S::headers,
         "Response headers to set. Cache-Control and Expires are left off errors"},
        {"sendfile_roots", &S::sendfile_roots, "Folders that X-Sendfile may name"},
    });
}();

// NOLINTEND(readability-redundant-member-init)

/// The cores that this process may run on.
unsigned usable_cores();

/// `settings` with the automatic defaults worked out. Throws SettingError.
ServerSettings with_defaults(ServerSettings settings);

}  // namespace foregate
