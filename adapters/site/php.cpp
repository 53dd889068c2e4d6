#include "foregate/adapters/site/php.hpp"

#include <glob.h>
#include <sys/mman.h>

#include "foregate/adapters/fastcgi/handler.hpp"
#include "foregate/adapters/fastcgi/pool.hpp"
#include "foregate/adapters/program.hpp"

namespace foregate::site {
namespace {

// php-fpm takes the socket that it is handed under this name, and at its end tries to remove it.
constexpr std::string_view socket_name = "/dev/null/foregate";

/// Debian adds the version to the name, and keeps php-fpm out of a user's PATH.
std::optional<std::string> find_newest(std::string_view name, const TextMap& environment) {
    const std::string search = environment.at("PATH") + ":/usr/local/sbin:/usr/sbin";
    for (std::string_view folders = search; !folders.empty();) {
        const std::string stem = ascii::concat(ascii::take_until(folders, ':'), "/", name);
        if (!stem.starts_with('/')) continue;
        if (::access(stem.c_str(), X_OK) == 0) return stem;
        glob_t found{};
        std::optional<std::string> newest;
        // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe without GLOB_TILDE
        ::glob((stem + "[0-9]*").c_str(), 0, nullptr, &found);
        for (const char* each : std::span(found.gl_pathv, found.gl_pathc)) {
            if (!newest || ::strverscmp(each, newest->c_str()) > 0) newest = each;
        }
        ::globfree(&found);
        if (newest) return newest;
    }
    return std::nullopt;
}

// Which files run is for the site to say, so php-fpm's own list of suffixes is off.
UniqueFd fpm_settings(unsigned processes) {
    const std::string text = ascii::concat(
        "[global]\nerror_log = /dev/null\nlog_level = warning\n[site]\nlisten = ", socket_name,
        "\npm = static\npm.max_children = ", processes,
        "\nclear_env = no\nsecurity.limit_extensions =\n");
    UniqueFd file(
        checked(::memfd_create("php-fpm.conf", MFD_CLOEXEC), "making a file for php-fpm"));
    checked(::write(file.get(), text.data(), text.size()), "writing php-fpm's settings");
    return file;
}

std::shared_ptr<ScriptRunner> use_running_workers(BackendSpec spec) {
    for (const auto& [name, value] : spec.settings.php_ini) {
        spec.settings.env["PHP_ADMIN_VALUE"] += ascii::concat(name, "=", value, "\n");
    }
    spec.target = spec.settings.upstream;
    return fastcgi::make_runner(spec, nullptr);
}

}  // namespace

std::shared_ptr<ScriptRunner> make_php_runner(const BackendSpec& spec) {
    if (!spec.settings.upstream.empty()) return use_running_workers(spec);
    if (!spec.settings.remote_root.empty()) throw SettingError("remote_root", "it needs upstream");
    if (spec.settings.connections != 0) throw SettingError("connections", "it needs upstream");

    const TextMap environment = program_environment(spec.settings.env);
    const std::optional<std::string> fpm = find_newest("php-fpm", environment);
    const std::optional<std::string> program = fpm ? fpm : find_newest("php-cgi", environment);
    if (!program) {
        throw SettingError("php", "neither php-fpm nor php-cgi is installed; install the package "
                                  "php-fpm, or name running workers in upstream");
    }
    BackendSpec workers = spec;
    workers.target = {*program};
    for (const auto& [name, value] : spec.settings.php_ini) {
        workers.target.insert(workers.target.end(), {"-d", ascii::concat(name, "=", value)});
    }
    if (!fpm) return fastcgi::make_runner(spec, std::make_unique<fastcgi::Pool>(workers));

    workers.target.insert(workers.target.end(),
                          {"--nodaemonize", "--force-stderr", "--allow-to-run-as-root",
                           "--fpm-config", "/proc/self/fd/4"});
    workers.settings.env["FPM_SOCKETS"] = ascii::concat(socket_name, "=3");
    auto pool = std::make_unique<fastcgi::Pool>(workers);
    pool->use_manager(fpm_settings(pool->size()));
    return fastcgi::make_runner(spec, std::move(pool));
}

}  // namespace foregate::site
