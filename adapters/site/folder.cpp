#include "foregate/adapters/site/folder.hpp"

#include "foregate/gateway/io/off_loop.hpp"
#include "foregate/protocols/http/error.hpp"

namespace foregate::site {
namespace {

namespace fs = std::filesystem;

const char* key_of(Folder::Kind kind) {
    return std::array{"static", "php", "cgi"}.at(static_cast<std::size_t>(kind));
}

/// It may be written from the folder, or like any other path.
std::string within(const std::string& root, const BackendSpec& spec, std::string_view key,
                   const std::string& name) {
    std::error_code error;
    for (const fs::path& file : {root / fs::path(name).relative_path(), spec.base / name}) {
        const fs::path rest = file.lexically_normal().lexically_relative(root);
        if (fs::is_regular_file(file, error) && !rest.empty() && *rest.begin() != "..") return rest;
    }
    throw SettingError(key, "there is no file ", name, " in ", root);
}

std::shared_ptr<const std::string> read_small_file(const std::string& file) {
    try {
        return std::make_shared<const std::string>(files::read_text(file));
    } catch (const std::system_error& error) {
        throw HttpError(500, file, ": ", error.what());
    }
}

}  // namespace

std::shared_ptr<const htaccess::Rules> read_rules(const std::string& file) {
    try {
        return htaccess::parse(files::read_text(file), file);
    } catch (const std::system_error& error) {
        // Others, such as a lack of descriptors, pass, and must not be kept.
        if (error.code() != std::errc::permission_denied &&
            error.code() != std::errc::invalid_argument) {
            throw HttpError(500, file, ": ", error.what());
        }
        return htaccess::unreadable(file, error.what());
    }
}

Folder::Folder(Kind its_kind, const BackendSpec& spec)
    : kind(its_kind), root(spec.path()), remote_root(spec.settings.remote_root),
      cgi(cgi::make_runner(spec)), rules(read_rules), texts(read_small_file) {
    if (std::error_code error; !fs::is_directory(root, error)) {
        throw SettingError(key_of(kind), root, " is ",
                           kind == Kind::cgi ? "neither a program nor" : "not", " a folder");
    }
    const BackendSettings& settings = spec.settings;
    if (kind == Kind::php) index = {"index.php"};
    if (kind != Kind::cgi) index.insert(index.end(), {"index.html", "index.htm"});
    for (const std::string& suffix : settings.scripts) {
        scripts.push_back(suffix.starts_with('.') ? suffix : "." + suffix);
        if (scripts.back().size() == 1 || suffix.find_first_of("/*, ") != std::string::npos) {
            throw SettingError("scripts", "\"", suffix, "\" is not a suffix such as .cgi");
        }
        lower_scripts.push_back(ascii::lowered(scripts.back()));
        index.push_back("index" + scripts.back());
    }
    if (kind == Kind::files && !settings.fallback.empty()) {
        fallback = within(root, spec, "fallback", settings.fallback);
    }
    if (kind == Kind::php) fallback = settings.front_controller;
    // A site need not have the usual one.
    if (kind == Kind::php && !fallback.empty() && fallback != BackendSettings().front_controller) {
        fallback = within(root, spec, "front_controller", fallback);
    }
}

// In this letter case only: a filter on uploads may well have let `shell.PHP` in.
bool is_php_name(std::string_view name) {
    return name.ends_with(".php") || name.ends_with(".phtml") || name.ends_with(".phar");
}

bool Folder::names_php(std::string_view name) const {
    return kind == Kind::php && is_php_name(name);
}

bool Folder::names_cgi(std::string_view name) const {
    return std::ranges::any_of(scripts,
                               [&](const std::string& end) { return name.ends_with(end); });
}

// PHP caches what links lead to, and would go on running the old release.
std::string Folder::php_root(std::uint64_t inode) {
    if (!remote_root.empty()) return remote_root.substr(0, remote_root.find_last_not_of('/') + 1);
    const std::string key = ascii::concat(inode, " ", std::time(nullptr));  // It may be renamed.
    if (auto known = real_roots_.find(key)) return std::move(*known);
    std::error_code gone;
    std::string real = fs::canonical(root, gone);
    if (gone) throw HttpError(404);
    real_roots_.put(key, real, real.size());
    return real;
}

}  // namespace foregate::site
