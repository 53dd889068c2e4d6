#include "foregate/adapters/site/rule_lookup.hpp"

#include "foregate/protocols/http/error.hpp"

namespace foregate::site {

std::vector<htaccess::Folder> RuleLookup::above(const Found& found, std::string_view mount,
                                                std::uint64_t era) const {
    std::vector<htaccess::Folder> folders;
    const std::string path =
        found.is_folder() && !found.file.ends_with('/') ? found.file + "/" : found.file;
    for (auto end = path.find('/', folder_.root.size()); end != std::string::npos;
         end = path.find('/', end + 1)) {
        const std::string_view its_path = std::string_view(path).substr(0, end + 1);
        if (auto rules = folder_.rules.get(ascii::concat(its_path, ".htaccess"), era)) {
            folders.push_back({.url = ascii::concat(mount, its_path.substr(folder_.root.size())),
                               .path = std::string(its_path),
                               .rules = std::move(rules)});
        }
    }
    return folders;
}

bool RuleLookup::test(Test test, const std::string& path) const {
    const std::optional<files::Status> status = files::status(path);
    std::error_code missing;
    switch (test) {
    case Test::file: return status && status->is_file();
    case Test::folder: return status && status->is_folder();
    case Test::link: return std::filesystem::is_symlink(path, missing);
    case Test::has_size: return status && status->is_file() && status->size > 0;
    case Test::executable: return status && status->is_executable();
    }
    return false;
}

std::optional<std::string> RuleLookup::authenticate(const std::string& file) const {
    return folder_.passwords.authenticate(request_, file);
}

std::string RuleLookup::read(const std::string& file) const {
    const auto text = folder_.texts.get(file);
    if (!text) throw HttpError(500, file, ": there is no such file");
    return *text;
}

}  // namespace foregate::site
