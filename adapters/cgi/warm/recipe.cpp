#include "foregate/adapters/cgi/warm/recipe.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "foregate/adapters/cgi/warm/programs.hpp"
#include "foregate/adapters/program.hpp"

namespace foregate::cgi::warm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view nul("\0", 1);

struct Language {
    std::string_view name;              // Of its program, before any version.
    std::string_view plain_flags;       // Letters that a fork can match,
    std::string_view flags_with_value;  // and those that take the rest of their word.
    std::string_view cold_variables;    // These act on the start or the end of the script itself.
    std::string program;
    Texts (*arguments)(const Texts& words, const std::string& script);
};

std::string joined(std::span<const ProgramFile> files) {
    std::string text;
    for (const ProgramFile& file : files) text += ascii::concat(file.name, nul, file.text, nul);
    return text;
}

// The first file is run, and is given the others.
Texts python_arguments(const Texts& words, const std::string& /*script*/) {
    Texts arguments = words;
    arguments.emplace_back("-c");
    arguments.emplace_back(
        "with open(4, 'rb') as f: f = f.read().split(b'\\0')\n"
        "exec(f[1] + b'boot(f[2:-1])', {'f': globals().pop('f')})  # foregate's warm interpreter");
    return arguments;
}

// -M is the only way to run code before a script without taking its place.
Texts perl_arguments(const Texts& words, const std::string& script) {
    Texts arguments = words;
    arguments.insert(
        arguments.begin() + 1,
        R"(-Mstrict ();BEGIN{open my $f,'<&=4' or die;binmode $f;sysread $f,my $t,1e6;close $f;)"
        R"(eval or die $@ for $t=~/\w+\0(.*?)\0/sg;Foregate::Server::main()})");
    arguments.push_back(script);
    return arguments;
}

const Language* language_of(std::string_view program) {
    static const std::array<Language, 2> languages{{
        {"python", "bBEIOPRqsu", "W",
         "PYTHONINSPECT= PYTHONVERBOSE= PYTHONDEVMODE= PYTHONPROFILEIMPORTTIME= PYTHONTRACEMALLOC= "
         "COVERAGE_PROCESS_START=",
         joined(python_program()), python_arguments},
        {"perl", "tTUwWX-", "CI", "PERL5OPT= PERLIO=", joined(perl_program()), perl_arguments},
    }};
    const std::string_view name = program.substr(program.rfind('/') + 1);
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789.") + 1);
    const auto* const found = std::ranges::find(languages, stem, &Language::name);
    return found == languages.end() ? nullptr : found;
}

bool begins_with_any(std::string_view text, std::string_view prefixes) {
    while (!prefixes.empty()) {
        if (text.starts_with(ascii::take_until(prefixes, ' '))) return true;
    }
    return false;
}

// All the flags of a #! line come as one argument.
bool can_match(const Language& language, std::string_view flags) {
    while (!flags.empty()) {
        const std::string_view word = ascii::take_until(flags, ' ');
        if (word.empty()) continue;
        if (!word.starts_with('-') || word.size() == 1) return false;
        const std::size_t other = word.find_first_not_of(language.plain_flags, 1);
        if (other == std::string_view::npos) continue;
        const bool has_value = other + 1 < word.size();
        if (!has_value || language.flags_with_value.find(word[other]) == std::string_view::npos) {
            return false;
        }
    }
    return true;
}

std::string_view search_path_of(const Command& command) {
    for (const std::string_view variable : command.environment) {
        if (variable.starts_with("PATH=")) return variable.substr(5);
    }
    return {};
}

// A release that is swapped in may have the same path, and even the same file.
std::string identity_of(const std::string& script, const std::string& folder) {
    std::error_code ignored;
    struct stat status{};
    ::stat(folder.c_str(), &status);
    return ascii::concat(script, nul, fs::canonical(script, ignored).native(), nul, status.st_ino);
}

}  // namespace

std::optional<Recipe> recipe_for(const Command& cold) {
    const std::string& script = cold.arguments.back();
    Texts words(cold.arguments.begin(), cold.arguments.end() - 1);
    if (words.empty()) words = interpreter_words(script, search_path_of(cold));
    const Language* language = words.empty() ? nullptr : language_of(words.front());
    if (language == nullptr) return std::nullopt;
    for (const std::string& flags : std::span(words).subspan(1)) {
        if (!can_match(*language, flags)) return std::nullopt;
    }

    Recipe recipe;
    recipe.script = script;
    recipe.program = language->program;
    recipe.command.arguments = language->arguments(words, script);
    recipe.command.folder = cold.folder;
    recipe.key = identity_of(script, cold.folder);
    for (const std::string& word : words) recipe.key.append(nul).append(word);
    for (const std::string& variable : cold.environment) {
        if (begins_with_any(variable, request_prefixes)) continue;
        if (begins_with_any(variable, language->cold_variables)) return std::nullopt;
        recipe.command.environment.push_back(variable);
        recipe.key.append(nul).append(variable);
    }
    return recipe;
}

std::string request_variables(const Command& cold) {
    std::string variables;
    for (const std::string& variable : cold.environment) {
        // As for execve, a value ends at its first NUL.
        const std::string_view text = std::string_view(variable).substr(0, variable.find('\0'));
        if (begins_with_any(text, request_prefixes)) variables.append(text).append(nul);
    }
    return variables.append(nul);
}

}  // namespace foregate::cgi::warm
