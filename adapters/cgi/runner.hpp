#pragma once

#include <sys/types.h>

#include "foregate/adapters/backend.hpp"
#include "foregate/adapters/script_runner.hpp"

namespace foregate::cgi {

/// Runs scripts, each in a process of its own. As a handler it runs the program of its spec.
class Runner : public ScriptRunner {
public:
    /// Whether a file in a folder of scripts is meant to be one. It may read the file.
    [[nodiscard]] virtual bool is_script(const std::string& file, mode_t mode) const = 0;
    /// What keeps a script from running, and the mend.
    [[nodiscard]] virtual std::optional<std::string> diagnose(const std::string& file) const = 0;
};

/// Throws SettingError.
std::shared_ptr<Runner> make_runner(const BackendSpec& spec);

}  // namespace foregate::cgi
