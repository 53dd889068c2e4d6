// What Apache 2.4 would do with a request, given the .htaccess files above its file. Nothing here
// touches a socket or the disk: the caller finds the files, and answers questions about others.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "foregate/protocols/cgi/variables.hpp"
#include "foregate/protocols/http/response_head.hpp"

namespace foregate::htaccess {

/// One file, parsed. It never changes, and any thread may evaluate it.
struct Rules;

/// Never throws: a file that is broken gives rules that refuse every request. `file` names it in
/// messages.
std::shared_ptr<const Rules> parse(std::string_view text, const std::string& file);
/// The rules of a file that cannot be read, which refuse too.
std::shared_ptr<const Rules> unreadable(const std::string& file, std::string_view cause);

/// For `--check`: a line for each directive that is skipped or would deny, with its file and line.
std::span<const std::string> remarks(const Rules& rules);

struct Folder {
    std::string url;   // With its trailing slash.
    std::string path;  // The same.
    std::shared_ptr<const Rules> rules;
};

/// What evaluation asks of the world. What these throw passes through it.
class World {
public:
    enum class Test : std::uint8_t { file, folder, link, has_size, executable };

    [[nodiscard]] virtual bool test(Test test, const std::string& path) const = 0;
    /// The user whom the request's Authorization header proves to be in that htpasswd file.
    [[nodiscard]] virtual std::optional<std::string> authenticate(
        const std::string& file) const = 0;
    /// The text of a small file, such as AuthGroupFile's.
    [[nodiscard]] virtual std::string read(const std::string& file) const = 0;

protected:
    ~World() = default;
};

/// One round: a request at the URL that rewriting has so far brought it to.
struct Visit {
    /// Rewrite rules that are passed over. Those that refuse never are.
    enum class Skips : std::uint8_t {
        nothing,
        redirects,      // As in the subrequests by which Apache finds an index or a fallback.
        substitutions,  // For a URL of the caller's own, which is to be judged but not changed.
    };

    const Request& request;  // As it arrived.
    std::string_view url;    // Decoded, and from the server's root.
    std::string_view query;
    /// As Apache's walk has it: the path up to and with the first name that is not a folder,
    /// whether or not that exists. For a folder, it ends in a slash if the URL does.
    std::string_view file;
    std::string_view path_info;       // The rest of `url`.
    std::string_view root;            // The site's folder, with no trailing slash,
    std::string_view mount;           // and its URL, the same way.
    std::span<const Folder> folders;  // Those above `file` that have rules, outermost first.
    bool rewrites = true;             // False after the flag END.
    const World& world;
    cgi::Environment& variables;  // Read by conditions, and changed by SetEnv and its kin.
    /// If it is set, it hears each step in a line, for `--explain`.
    const std::function<void(std::string)>& trace;
    bool exec_cgi = false;  // Whether ExecCGI is on before any Options, as in a folder of scripts.
    Skips skips = Skips::nothing;
};

/// What the rules say of one round.
struct Ruling {
    enum class Action : std::uint8_t {
        serve,     // The file, as the fields below say.
        refuse,    // With `status`: 401, 403, 410, 500 or any other.
        redirect,  // The client, with `status`, to `target`: an encoded URL, or a path from the
                   // root.
        rewrite,   // Another round, at `target`: a path from the root to decode, and its query.
    };
    enum class Handler : std::uint8_t {
        usual,  // The rules say nothing: it is up to the route.
        cgi,
        php,
        other,  // One that we lack. The file is source, and is never sent.
    };
    struct ErrorDocument {
        enum class Kind : std::uint8_t { path, url, text };
        unsigned status;
        Kind kind;
        std::string value;
    };

    Action action = Action::serve;
    unsigned status = 0;
    std::string target;
    bool ends_rewriting = false;
    std::string realm;      // For 401.
    std::string complaint;  // For the log, if a rule that is broken or beyond us made it refuse.
    std::string user;       // If the rules had it authenticated.
    std::vector<std::string> secret_files;  // The password and group files that they name.

    Handler handler = Handler::usual;
    bool cgi_is_off = false;  // A file that would run as CGI gets 403,
    bool php_is_off = false;  // and so does one that would run as PHP.
    /// Suffixes, in lower case and with their dot, that are mapped to any handler. Copies of such
    /// files are source too.
    std::vector<std::string> handled_suffixes;
    std::string media_type;  // From AddType, ForceType or the flag T.

    std::optional<std::vector<std::string>> index;  // DirectoryIndex. Empty if it is disabled.
    std::optional<std::string> fallback;            // FallbackResource. The same.
    std::vector<ErrorDocument> error_documents;     // One at most for each status.
    /// Applies Header, if there is any, to the head that is sent. It owns what it needs.
    std::function<void(ResponseHead&)> edit_head;
    /// The same with only the rules that say `always`, for the caller's own refusal or redirect.
    std::function<void(ResponseHead&)> edit_refusal;
};

Ruling evaluate(const Visit& visit);

}  // namespace foregate::htaccess
