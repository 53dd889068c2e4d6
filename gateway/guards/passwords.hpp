// Basic authentication (RFC 7617) against htpasswd files.
#pragma once

#include <map>

#include "foregate/gateway/files/parsed_files.hpp"
#include "foregate/protocols/http/request.hpp"

namespace foregate {

struct PasswordFile {
    struct Entry {
        std::string hash;
        unsigned line;
    };

    /// Throws std::invalid_argument, which names the line.
    explicit PasswordFile(std::string_view text);
    /// The same for a file, which it names too, and off the loop.
    static PasswordFile read(const std::string& path);

    std::map<std::string, Entry, std::less<>> users;
};

/// Any thread may use it.
class Passwords {
public:
    Passwords();

    /// The user whom the request proves to be in `file`. It may call leave_loop(). Throws
    /// HttpError if the file is missing or broken.
    std::optional<std::string> authenticate(const Request& request, const std::string& file);

private:
    files::ParsedFiles<PasswordFile> files_;
    files::BoundedMap<bool> proven_{std::size_t{256} << 10U};  // By fingerprint.
};

/// The WWW-Authenticate of a 401.
std::string basic_challenge(std::string_view realm);

}  // namespace foregate
