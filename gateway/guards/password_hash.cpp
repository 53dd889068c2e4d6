#include "foregate/gateway/guards/password_hash.hpp"

#include <crypt.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <memory>
#include <stdexcept>

#include "foregate/protocols/ascii.hpp"

namespace foregate {
namespace {

constexpr std::string_view apr1_prefix = "$apr1$";
constexpr std::string_view sha_prefix = "{SHA}";

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string digest(const EVP_MD* algorithm, std::string_view text) {
    std::string result(static_cast<std::size_t>(EVP_MD_size(algorithm)), '\0');
    if (EVP_Digest(text.data(), text.size(), bytes_of(result), nullptr, algorithm, nullptr) != 1) {
        throw std::runtime_error("OpenSSL refuses a password's digest; use htpasswd -B");
    }
    return result;
}

std::string sha_hash(std::string_view password) {
    std::string raw = digest(EVP_sha1(), password);
    std::string text(29, '\0');
    text.resize(static_cast<std::size_t>(EVP_EncodeBlock(bytes_of(text), bytes_of(raw), 20)));
    return ascii::concat(sha_prefix, text);
}

std::string apr1_digest(const std::string& password, std::string_view salt) {
    const auto md5 = [](const auto&... parts) {
        return digest(EVP_md5(), ascii::concat(parts...));
    };
    const std::string mixed = md5(password, salt, password);
    std::string start = ascii::concat(password, apr1_prefix, salt);
    for (std::size_t i = 0; i < password.size(); ++i) start += mixed[i % mixed.size()];
    for (std::size_t bits = password.size(); bits != 0; bits /= 2) {
        start += bits % 2 == 1 ? '\0' : password[0];
    }
    std::string sum = md5(start);
    for (int round = 0; round < 1000; ++round) {
        const bool is_odd = round % 2 == 1;
        sum = md5(is_odd ? password : sum, round % 3 == 0 ? "" : salt,
                  round % 7 == 0 ? "" : password, is_odd ? sum : password);
    }
    return sum;
}

// MD5-crypt under another prefix, which is hashed too, so crypt(3) cannot do it.
std::string apr1_hash(const std::string& password, std::string_view hash) {
    static constexpr std::string_view digits =
        "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    static constexpr std::array<std::size_t, 16> order{12, 6,  0, 13, 7, 1,  14, 8,
                                                       2,  15, 9, 3,  5, 10, 4,  11};
    hash.remove_prefix(apr1_prefix.size());
    const std::string_view salt = ascii::take_until(hash, '$').substr(0, 8);
    const std::string sum = apr1_digest(password, salt);
    std::string text = ascii::concat(apr1_prefix, salt, "$");
    unsigned pending = 0;  // Six bits to a digit, the lowest first.
    unsigned bits = 0;
    for (const std::size_t index : order) {
        pending |= unsigned{static_cast<unsigned char>(sum[index])} << bits;
        for (bits += 8; bits >= 6; bits -= 6, pending /= 64) text += digits[pending % 64];
    }
    return text += digits[pending];
}

std::string hash_like(const std::string& hash, const std::string& password) {
    if (hash.starts_with(apr1_prefix)) return apr1_hash(password, hash);
    if (hash.starts_with(sha_prefix)) return sha_hash(password);
    const auto space = std::make_unique<crypt_data>();
    const char* result = ::crypt_rn(password.c_str(), hash.c_str(), space.get(), sizeof *space);
    return result == nullptr ? "" : result;
}

}  // namespace

bool is_known_hash(const std::string& hash) {
    // How long the last field is, which tells a hash that has been cut short.
    static constexpr auto sizes = std::to_array<std::pair<std::string_view, std::size_t>>(
        {{apr1_prefix, 22}, {sha_prefix, 33}, {"$1$", 22}, {"$2", 53}, {"$5$", 43}, {"$6$", 86}});
    for (const auto& [prefix, size] : sizes) {
        if (hash.starts_with(prefix)) return hash.size() - (hash.rfind('$') + 1) == size;
    }
    constexpr std::size_t des_size = 13;  // Any two letters would pass for its salt.
    static constexpr ascii::Alphabet des_digits{"./"};
    return (hash.starts_with('$') || (hash.size() == des_size && des_digits.spells(hash))) &&
           ::crypt_checksalt(hash.c_str()) != CRYPT_SALT_INVALID;
}

bool password_matches(const std::string& password, const std::string& hash) {
    // crypt(3) stops at a NUL, and the others would spend time in proportion to the length.
    if (password.size() >= CRYPT_MAX_PASSPHRASE_SIZE || password.find('\0') != std::string::npos) {
        return false;
    }
    const std::string made = hash_like(hash, password);
    return !made.empty() && made.size() == hash.size() &&
           CRYPTO_memcmp(made.data(), hash.data(), hash.size()) == 0;
}

std::string password_fingerprint(std::string_view password, std::string_view hash) {
    return digest(EVP_sha256(), ascii::concat(hash, "\n", password));
}

}  // namespace foregate
