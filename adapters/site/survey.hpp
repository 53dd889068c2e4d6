#pragma once

#include "foregate/adapters/site/folder.hpp"

namespace foregate::site {

/// For `--check`: logs the scripts in a folder that cannot run, and the directives that are skipped
/// or would deny.
void survey(const Folder& folder);

}  // namespace foregate::site
