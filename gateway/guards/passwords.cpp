#include "foregate/gateway/guards/passwords.hpp"

#include <openssl/evp.h>

#include "foregate/gateway/guards/password_hash.hpp"
#include "foregate/gateway/io/off_loop.hpp"
#include "foregate/gateway/log.hpp"
#include "foregate/protocols/http/error.hpp"

namespace foregate {
namespace {

struct Credentials {
    std::string user;
    std::string password;
};

std::optional<Credentials> read_credentials(const Request& request) {
    std::string_view value = request.header("Authorization").value_or("");
    if (!ascii::iequals(ascii::take_until(value, ' '), "Basic")) return std::nullopt;
    value = ascii::trim(value);
    std::string text(value.size(), '\0');
    const int padded_size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                            reinterpret_cast<const unsigned char*>(value.data()),
                                            static_cast<int>(value.size()));
    const auto size = padded_size - std::ranges::count(value, '=');
    if (size <= 0) return std::nullopt;
    text.resize(static_cast<std::size_t>(size));
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos) return std::nullopt;
    return Credentials{text.substr(0, colon), text.substr(colon + 1)};
}

}  // namespace

PasswordFile::PasswordFile(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    for (unsigned number = 1; !text.empty(); ++number) {
        std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(line.size());
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
        if (line.find('\0') != std::string_view::npos) {
            throw std::invalid_argument(
                ascii::concat("line ", number, ": it has a NUL byte; save the file as UTF-8"));
        }
        line = ascii::trim(line);
        if (line.empty() || line.starts_with('#')) continue;
        if (line.starts_with(':') || line.find(':') == std::string_view::npos) {
            throw std::invalid_argument(
                ascii::concat("line ", number, ": it is not user:hash; write it with htpasswd"));
        }
        const std::string_view user = ascii::trim(ascii::take_until(line, ':'));
        users.emplace(user, Entry{std::string(ascii::trim(ascii::take_until(line, ':'))), number});
    }
}

PasswordFile PasswordFile::read(const std::string& path) {
    try {
        return PasswordFile(files::read_text(path));
    } catch (const std::exception& error) {
        throw std::invalid_argument(ascii::concat(path, ": ", error.what()));
    }
}

Passwords::Passwords()
    : files_([](const std::string& path) {
          try {
              return std::make_shared<const PasswordFile>(PasswordFile::read(path));
          } catch (const std::invalid_argument& error) {
              throw HttpError(500, error.what());
          }
      }) {}

std::optional<std::string> Passwords::authenticate(const Request& request,
                                                   const std::string& file) {
    const std::optional<Credentials> given = read_credentials(request);
    if (!given) return std::nullopt;
    const std::shared_ptr<const PasswordFile> known = files_.get(file);
    if (!known) throw HttpError(500, file, ": there is no such password file");
    if (known->users.empty()) return std::nullopt;

    // A stranger takes as long to refuse as a user does, so the time does not tell who is one.
    const auto user = known->users.find(given->user);
    const bool is_user = user != known->users.end();
    const PasswordFile::Entry& entry = (is_user ? user : known->users.begin())->second;
    const std::string fingerprint = password_fingerprint(given->password, entry.hash);
    if (is_user && proven_.find(fingerprint)) return given->user;
    leave_loop();
    if (is_user && !is_known_hash(entry.hash)) {
        log::error(file, ": line ", entry.line, ": that is no hash that we know; use htpasswd -B");
        return std::nullopt;
    }
    if (!password_matches(given->password, entry.hash) || !is_user) return std::nullopt;
    proven_.put(fingerprint, true);
    return given->user;
}

std::string basic_challenge(std::string_view realm) {
    std::string challenge = "Basic realm=\"";
    for (const char c : realm) {
        if (c == '"' || c == '\\') challenge += '\\';
        if (!ascii::is_control(c)) challenge += c;
    }
    return challenge + "\"";
}

}  // namespace foregate
