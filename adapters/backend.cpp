#include "foregate/adapters/backend.hpp"

#include "foregate/adapters/fastcgi/handler.hpp"
#include "foregate/adapters/site/site.hpp"
#include "foregate/adapters/upstream/plain_stream.hpp"

namespace foregate {

std::string BackendSpec::path() const {
    std::string whole = base / std::filesystem::path(target.at(0)).lexically_normal();
    if (whole.ends_with("/.")) whole.pop_back();
    if (whole.ends_with('/') && whole.size() > 1) whole.pop_back();
    return whole;
}

std::span<const Backend> backends() {
    using Target = Backend::Target;
    static constexpr auto all = std::to_array<Backend>({
        {"app", Target::app,
         "A WSGI app: module:attr, module (its application), module:factory(literal arguments) or "
         "file.py:attr",
         "env", nullptr},
        {"cgi", Target::path,
         "One CGI program, or a folder whose executables are run and whose other files are never "
         "sent",
         "env processes interpreters warm", site::make_cgi_handler},
        {"pool", Target::command,
         "The command of a FastCGI program to prefork and supervise. It listens on descriptor 0",
         "env processes", fastcgi::make_pool_handler},
        {"fastcgi", Target::addresses,
         "unix:PATH or HOST:PORT of FastCGI workers that already run. Several are balanced",
         "env connections", fastcgi::make_handler},
        {"scgi", Target::addresses, "The same for SCGI workers", "env connections",
         make_scgi_handler},
        {"uwsgi", Target::addresses, "The same for uWSGI's workers", "env connections",
         make_uwsgi_handler},
        {"php", Target::path,
         "A PHP site: its files, then index.php, then the front controller. It starts php-fpm, or "
         "else php-cgi",
         "env processes interpreters warm connections scripts front_controller php_ini upstream "
         "remote_root",
         site::make_php_handler},
        {"static", Target::path, "A folder of files",
         "env processes interpreters warm scripts fallback", site::make_static_handler},
    });
    return all;
}

std::shared_ptr<Handler> backend_handler(std::string_view name, Texts target,
                                         BackendSettings settings) {
    const auto backend = std::ranges::find(backends(), name, &Backend::name);
    if (backend == backends().end()) throw SettingError(name, "there is no such backend");
    if (backend->make == nullptr) throw SettingError(name, "it needs a wsgi::Interpreter");
    if (target.empty() || (backend->target == Backend::Target::path && target.size() > 1)) {
        throw SettingError(name, "it has ", target.size(), " targets");
    }
    return backend->make({.target = std::move(target),
                          .base = std::filesystem::current_path(),
                          .settings = std::move(settings)});
}

}  // namespace foregate
