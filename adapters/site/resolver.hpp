#pragma once

#include "foregate/adapters/site/folder.hpp"

namespace foregate::site {

/// What a site does with a request.
struct Decision {
    enum class Action : std::uint8_t {
        refuse,     // With `status`, and `text` if the site has its own.
        redirect,   // To `target`.
        hand_over,  // To the route of `target`.
        send,
        run_cgi,
        run_php,
    };

    [[nodiscard]] cgi::ScriptLocation script() const {
        return {.name_size = 0, .file = file, .document_root = root, .variables = &variables};
    }

    Action action = Action::refuse;
    unsigned status = 200;  // A file or a script that has another is an ErrorDocument.
    std::string target;
    std::optional<std::string> text;
    std::string challenge;  // For 401.
    std::string complaint;  // For the log.
    std::string user;
    std::function<void(ResponseHead&)> edit_head;

    std::string file;
    Documents::Document document;
    std::string media_type;
    std::string root;  // As the script is to see it.
    cgi::Environment variables;
};

/// Hears each step in a line.
using Trace = std::function<void(std::string)>;

/// Follows a request through a folder and its rules. It runs nothing, and may call leave_loop().
Decision resolve(Folder& folder, const RouteSettings& route, const Request& request,
                 const Trace& trace = nullptr);

}  // namespace foregate::site
