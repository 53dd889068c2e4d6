#include "foregate/adapters/site/survey.hpp"

#include "foregate/adapters/site/source_names.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate::site {
namespace {

namespace fs = std::filesystem;

void inspect(const Folder& folder, const fs::path& file) {
    if (file.filename() == ".htaccess") {
        const auto rules = read_rules(file);
        for (const std::string& remark : htaccess::remarks(*rules)) log::warning(remark);
        return;
    }
    std::error_code error;
    const fs::file_status status = fs::status(file, error);
    if (!fs::is_regular_file(status) || file.filename().native().starts_with('.')) return;
    const bool is_script =
        folder.kind == Folder::Kind::cgi
            ? folder.cgi->is_script(file, static_cast<mode_t>(status.permissions()))
            : folder.names_cgi(file.native());
    if (const auto fault = is_script ? folder.cgi->diagnose(file) : std::nullopt) {
        log::warning(file.native(), ": ", *fault);
    }
}

}  // namespace

// Links to folders are not followed, as they may lead in a circle.
void survey(const Folder& folder) {
    fs::recursive_directory_iterator entry(folder.root,
                                           fs::directory_options::skip_permission_denied);
    for (; entry != fs::recursive_directory_iterator(); ++entry) {
        if (has_hidden_segment(entry->path().filename().native()))
            entry.disable_recursion_pending();
        inspect(folder, entry->path());
    }
}

}  // namespace foregate::site
