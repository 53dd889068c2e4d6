#include "foregate/gateway/settings.hpp"

#include <sched.h>

#include <cstdlib>

#include "foregate/gateway/process/spawn.hpp"

namespace foregate {
namespace {

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): before any thread
    return std::string(ascii::trim(value == nullptr ? "" : value));
}

std::string default_address() {
    const std::string port = environment_variable("PORT");
    if (port.empty()) return "127.0.0.1:8000";
    if (!ascii::parse_decimal<std::uint16_t>(port)) {
        throw SettingError("PORT", "\"", port, "\" is not a port number");
    }
    return "0.0.0.0:" + port;
}

unsigned default_workers() {
    const std::string text = environment_variable("WEB_CONCURRENCY");
    const unsigned workers = text.empty() ? 1 : ascii::parse_decimal<unsigned>(text).value_or(0);
    if (workers == 0) {
        throw SettingError("WEB_CONCURRENCY", "\"", text, "\" is not a number of workers");
    }
    return workers;
}

void choose_spool(ServerSettings& settings) {
    if (settings.spool_dir.empty()) settings.spool_dir = environment_variable("TMPDIR");
    if (settings.spool_dir.empty()) settings.spool_dir = "/var/tmp";
    settings.spool_dir = std::filesystem::absolute(settings.spool_dir);
    std::error_code error;
    if (!std::filesystem::is_directory(settings.spool_dir, error)) {
        throw SettingError("spool_dir", settings.spool_dir.string(), " is not a folder");
    }
    if (settings.max_spool == 0) {
        const Bytes free = std::filesystem::space(settings.spool_dir).available;
        settings.max_spool = std::min(Bytes{8} << 30U, free / 2);
    }
}

}  // namespace

unsigned usable_cores() {
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
    return static_cast<unsigned>(CPU_COUNT(&cores));
}

ServerSettings with_defaults(ServerSettings settings) {
    if (settings.bind.empty()) settings.bind = {default_address()};
    if (settings.workers == 0) settings.workers = default_workers();
    if (settings.io_threads == 0) {
        settings.io_threads = std::clamp(usable_cores() / settings.workers / 4, 1U, 4U);
    }
    const unsigned descriptors = raise_descriptor_limit();
    if (settings.max_connections == 0) settings.max_connections = descriptors / 4 * 3;
    choose_spool(settings);
    std::error_code error;
    if (!settings.chdir.empty() && !std::filesystem::is_directory(settings.chdir, error)) {
        throw SettingError("chdir", settings.chdir.string(), " is not a folder");
    }
    return settings;
}

}  // namespace foregate
