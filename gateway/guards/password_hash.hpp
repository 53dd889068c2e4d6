// The hashes that htpasswd writes: bcrypt, apr1, SHA-1, and those of crypt(3).
#pragma once

#include <string>
#include <string_view>

namespace foregate {

bool is_known_hash(const std::string& hash);

/// It is slow by design.
bool password_matches(const std::string& password, const std::string& hash);

/// A quick digest, by which to know a password again without keeping it.
std::string password_fingerprint(std::string_view password, std::string_view hash);

}  // namespace foregate
