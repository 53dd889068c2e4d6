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

/// php-fpm is kept in `sbin`, which is often not on a user's PATH.
std::string with_sbin_folders(const std::string& path) {
    std::string search;
    for (std::string_view folders = path; !folders.empty();) {
        const std::string_view folder = ascii::take_until(folders, ':');
        search.append(folder) += ":";
        if (folder.ends_with("/bin")) {
            search.append(folder.substr(0, folder.size() - 3)) += "sbin:";
        }
    }
    return search;
}

/// Debian adds the version to the name.
std::optional<std::string> find_newest(std::string_view name, std::string_view folders) {
    while (!folders.empty()) {
        std::string stem = ascii::concat(ascii::take_until(folders, ':'), "/", name);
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

// Which files run is for the site to say, so php-fpm's own list of suffixes is off. What
// workers write to stderr is caught, and as PHP's errors are among it they are not sent again.
UniqueFd fpm_settings(unsigned processes) {
    const std::string text = ascii::concat(
        "[global]\nerror_log = /dev/null\nlog_level = warning\nlog_limit = 8192\n[site]\nlisten = ",
        socket_name, "\npm = static\npm.max_children = ", processes,
        "\ncatch_workers_output = yes\nphp_admin_flag[fastcgi.logging] = off\nclear_env = "
        "no\nsecurity.limit_extensions =\n");
    UniqueFd file(
        checked(::memfd_create("php-fpm.conf", MFD_CLOEXEC), "making a file for php-fpm"));
    checked(::write(file.get(), text.data(), text.size()), "writing php-fpm's settings");
    return file;
}

// PHP reads a value as it would in php.ini. Words and expressions such as `E_ALL & ~E_NOTICE` need
// that, while a `;` or a `=` in a path or a URL would end it.
std::string ini_line(const std::string& name, const std::string& value) {
    static constexpr ascii::Alphabet in_name{"._-"};
    static constexpr ascii::Alphabet in_expression{"_ &|^~()"};
    if (name.empty() || !in_name.spells(name) || value.find_first_of("\r\n") != std::string::npos) {
        throw SettingError("php_ini", "\"", name,
                           "\" must be a setting's name, with a value on one line");
    }
    const bool is_quoted = value.size() > 1 && value.starts_with('"') && value.ends_with('"');
    const bool is_word = in_name.spells(value);
    const bool is_expression = value.starts_with("E_") && in_expression.spells(value);
    if (is_quoted || is_word || is_expression) return ascii::concat(name, "=", value);
    std::string line = name + "=\"";
    for (const char letter : value) {
        if (letter == '"' || letter == '\\') line += '\\';
        line += letter;
    }
    return line + '"';
}

std::shared_ptr<ScriptRunner> use_running_workers(BackendSpec spec) {
    for (const auto& [name, value] : spec.settings.php_ini) {
        spec.settings.env["PHP_ADMIN_VALUE"] += ini_line(name, value) + "\n";
    }
    spec.target = spec.settings.upstream;
    for (const std::string& text : spec.target)
        read_setting("upstream", [&] { return Address(text); });
    return fastcgi::make_runner(spec, nullptr);
}

}  // namespace

std::shared_ptr<ScriptRunner> make_php_runner(const BackendSpec& spec) {
    if (!spec.settings.upstream.empty()) return use_running_workers(spec);
    if (!spec.settings.remote_root.empty()) throw SettingError("remote_root", "it needs upstream");
    if (spec.settings.connections != 0) throw SettingError("connections", "it needs upstream");

    const std::string search = with_sbin_folders(program_environment(spec.settings.env).at("PATH") +
                                                 ":" + program_environment({}).at("PATH"));
    const std::optional<std::string> fpm = find_newest("php-fpm", search);
    const std::optional<std::string> program = fpm ? fpm : find_newest("php-cgi", search);
    if (!program) {
        throw SettingError("php", "neither php-fpm nor php-cgi is installed; install the package "
                                  "php-fpm, or name running workers in upstream");
    }
    BackendSpec workers = spec;
    workers.target = {*program};
    workers.base = "/";  // `user` may be unable to enter ours, and PHP would read a php.ini in it.
    for (const auto& [name, value] : spec.settings.php_ini) {
        workers.target.insert(workers.target.end(), {"-d", ini_line(name, value)});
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
