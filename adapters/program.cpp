#include "foregate/adapters/program.hpp"

#include <unistd.h>

#include <fstream>

namespace foregate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t longest_line = 255;  // The kernel reads no more.

std::string first_line(const std::string& file) {
    std::array<char, longest_line + 1> line{};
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

/// Names with no slash are looked for on PATH. Its relative entries start from `base`.
std::optional<fs::path> search_path(std::string_view name, const fs::path& base,
                                    std::string_view folders) {
    while (name.find('/') == std::string_view::npos && !folders.empty()) {
        fs::path candidate = base / ascii::take_until(folders, ':') / name;
        if (is_executable(candidate)) return candidate;
    }
    return std::nullopt;
}

/// The program that the words after `#!` need, if it is not there.
std::optional<std::string_view> missing_interpreter(std::string_view words, const fs::path& folder,
                                                    const TextMap& environment) {
    const std::string_view program = words.substr(0, words.find_first_of(" \t"));
    if (!is_executable(folder / program)) return program;
    const std::string_view argument = ascii::trim(words.substr(program.size()));
    const bool names_program = program.ends_with("/env") && !argument.starts_with('-') &&
                               argument.find_first_of("/=") == std::string_view::npos;
    if (names_program && !search_path(argument, folder, environment.at("PATH"))) return argument;
    return std::nullopt;
}

}  // namespace

TextMap program_environment(const TextMap& env) {
    TextMap environment = env;
    for (char* const* entry = environ; *entry != nullptr; ++entry) {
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
    if (const auto found = search_path(name, base, environment.at("PATH"))) return *found;
    const bool is_bare = name.find('/') == std::string::npos;
    const fs::path path = base / fs::path(name).lexically_normal();
    if (is_file(path)) return path;
    if (is_bare) throw std::invalid_argument("no program \"" + name + "\" is on PATH; install it");
    throw std::invalid_argument(path.string() + " is not a file");
}

bool looks_like_script(const std::string& file) {
    const std::string line = first_line(file);
    return line.starts_with("#!") || line.starts_with(ascii::concat(byte_order_mark, "#!"));
}

Texts interpreter_words(const std::string& file, std::string_view path) {
    const std::string line = first_line(file);
    if (!line.starts_with("#!") || line.ends_with('\r') || line.size() == longest_line) return {};
    const std::string_view text = ascii::trim(std::string_view(line).substr(2));
    const std::string_view program = text.substr(0, text.find_first_of(" \t"));
    std::string_view argument = ascii::trim(text.substr(program.size()));
    if (!program.starts_with('/')) return {};
    if (!program.ends_with("/env")) {
        if (argument.empty()) return {std::string(program)};
        return {std::string(program), std::string(argument)};
    }

    Texts words;
    if (!argument.starts_with("-S ")) {
        words.emplace_back(argument);
    } else if (argument.find_first_of("\\'\"$#\t") == std::string_view::npos) {
        for (argument.remove_prefix(3); !argument.empty(); argument = ascii::trim(argument)) {
            const std::string_view word = ascii::take_until(argument, ' ');
            if (!word.empty()) words.emplace_back(word);
        }
    }
    if (words.empty()) return {};
    const auto found = search_path(words.front(), fs::path(file).parent_path(), path);
    if (!found) return {};
    words.front() = *found;
    return words;
}

std::optional<std::string> diagnose_program(const std::string& file, const TextMap& environment) {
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
    if (const auto missing =
            missing_interpreter(words, fs::path(file).parent_path(), environment)) {
        return ascii::concat("its interpreter ", *missing,
                             " is missing; install it, or correct the #! line");
    }
    return std::nullopt;
}

}  // namespace foregate
