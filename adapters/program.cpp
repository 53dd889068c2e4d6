#include "foregate/adapters/program.hpp"

#include <unistd.h>

#include <fstream>

namespace foregate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

std::string first_line(const std::string& file) {
    std::array<char, 256> line{};  // The kernel reads no more.
    std::ifstream(file, std::ios::binary).get(line.data(), line.size());
    return line.data();
}

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

bool is_executable(const fs::path& path) {
    return is_file(path) && ::access(path.c_str(), X_OK) == 0;
}

}  // namespace

TextMap program_environment(const TextMap& env) {
    TextMap environment = env;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        std::string_view value = *entry;
        const std::string_view name = ascii::take_until(value, '=');
        if (name == "PATH" || name == "LANG" || name == "TZ" || name.starts_with("LC_")) {
            environment.emplace(name, value);
        }
    }
    environment.emplace("PATH", "/usr/local/bin:/usr/bin:/bin");
    return environment;
}

std::string find_program(const std::string& name, const fs::path& base,
                         const TextMap& environment) {
    const bool is_bare = name.find('/') == std::string::npos;
    std::string_view folders = environment.at("PATH");
    while (is_bare && !folders.empty()) {
        const fs::path candidate = base / ascii::take_until(folders, ':') / name;
        if (is_executable(candidate)) return candidate;
    }
    const fs::path path = base / fs::path(name).lexically_normal();
    if (is_file(path)) return path;
    if (is_bare) throw std::invalid_argument("no program \"" + name + "\" is on PATH; install it");
    throw std::invalid_argument(path.string() + " is not a file");
}

bool looks_like_script(const std::string& file) {
    const std::string line = first_line(file);
    return line.starts_with("#!") || line.starts_with(ascii::concat(byte_order_mark, "#!"));
}

std::optional<std::string> diagnose_program(const std::string& file) {
    if (!is_file(file)) return "it is gone, or this user cannot reach it";
    if (!is_executable(file)) return "it has no run bit for this user; run chmod +x on it";
    if (::access(file.c_str(), R_OK) != 0) return "this user cannot read it; run chmod +r on it";
    const std::string line = first_line(file);
    if (line.starts_with("\177ELF")) return std::nullopt;
    if (line.starts_with(byte_order_mark)) {
        return "it starts with a byte-order mark; save it as UTF-8 without one";
    }
    if (!line.starts_with("#!")) {
        return "it has no #! line; start it with one, or name its suffix in interpreters";
    }
    if (line.ends_with('\r')) {
        return "its #! line ends in a carriage return; save it with Unix line ends";
    }
    const std::string_view words = ascii::trim(std::string_view(line).substr(2));
    const std::string_view interpreter = words.substr(0, words.find_first_of(" \t"));
    if (!is_executable(interpreter)) {
        return ascii::concat("its interpreter ", interpreter,
                             " is missing; install it, or correct the #! line");
    }
    return std::nullopt;
}

}  // namespace foregate
