#include "foregate/adapters/backend.hpp"

#include "foregate/adapters/cgi/handler.hpp"
#include "foregate/adapters/fastcgi/handler.hpp"

namespace foregate {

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
         "env processes interpreters", cgi::make_handler},
        {"pool", Target::command,
         "The command of a FastCGI program to prefork and supervise. It listens on descriptor 0",
         "env processes", fastcgi::make_pool_handler},
        {"fastcgi", Target::addresses,
         "unix:PATH or HOST:PORT of FastCGI workers that already run. Several are balanced",
         "env connections", fastcgi::make_handler},
    });
    return all;
}

}  // namespace foregate
