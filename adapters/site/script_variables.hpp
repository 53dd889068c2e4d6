// The variables that a site gives a script, beyond those of every CGI request.
#pragma once

#include "foregate/protocols/cgi/variables.hpp"

namespace foregate::site {

/// On leaving `url` for another, Apache keeps what was set so far under names with `REDIRECT_`.
void rename_for_redirect(cgi::Environment& variables, std::string_view url, std::string_view query,
                         unsigned status);

/// Removes what the rules have set under names that are the server's to fill, as in Apache.
void drop_reserved(cgi::Environment& variables);

/// `variables` have PATH_INFO. `user` is whom we have authenticated, if anyone.
void adapt_to_php(cgi::Environment& variables, const std::string& user);

}  // namespace foregate::site
