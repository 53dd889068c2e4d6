// The files of python/ and perl/, which the build turns into text.
#pragma once

#include <span>
#include <string_view>

namespace foregate::cgi::warm {

struct ProgramFile {
    std::string_view name;  // Without its suffix.
    std::string_view text;
};

/// Each file comes after those that it needs.
std::span<const ProgramFile> python_program();
std::span<const ProgramFile> perl_program();

}  // namespace foregate::cgi::warm
