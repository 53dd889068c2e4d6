#include "foregate/adapters/site/source_names.hpp"

#include "foregate/protocols/ascii.hpp"
#include "foregate/protocols/http/media_type.hpp"

namespace foregate::site {
namespace {

constexpr auto source_suffixes = std::to_array<std::string_view>(
    {".php", ".php3", ".php4", ".php5", ".php6", ".php7", ".php8", ".phtml", ".phar", ".phps",
     ".inc", ".cgi", ".fcgi", ".htpasswd", ".htaccess"});
// Those that have a media type, and yet are what a copy is often given.
constexpr auto copy_suffixes = std::to_array<std::string_view>(
    {".7z", ".bz2", ".gz", ".log", ".rar", ".tar", ".text", ".tgz", ".txt", ".xz", ".zip", ".zst"});

constexpr auto backup_suffixes = std::to_array<std::string_view>(
    {".back", ".backup", ".bak", ".bkp", ".copy", ".old", ".orig", ".sav", ".save", ".tmp", "~"});

// `jquery.php.js` is a script for browsers, while `config.php.bak` and `config.php.txt` are copies.
bool has_own_type(std::string_view name) {
    return media_type_of(name) != unknown_media_type &&
           std::ranges::none_of(copy_suffixes, [&](auto suffix) { return name.ends_with(suffix); });
}

bool carries(std::string_view name, std::string_view suffix) {
    for (auto at = name.find(suffix); at != std::string_view::npos;
         at = name.find(suffix, at + 1)) {
        const std::string_view after = name.substr(at + suffix.size());
        if (after.empty()) return true;
        const bool is_longer_suffix = ascii::upper(after[0]) != after[0] && after != "bak" &&
                                      after != "old" && after != "orig";
        if (!is_longer_suffix && !has_own_type(name)) return true;
    }
    return false;
}

}  // namespace

bool has_hidden_segment(std::string_view path) {
    while (!path.empty()) {
        const std::string_view segment = ascii::take_until(path, '/');
        if (segment.starts_with('.') && segment != ".well-known") return true;
    }
    return false;
}

bool is_source_name(std::string_view name, std::span<const std::string> more_suffixes) {
    const std::string lower = ascii::lowered(name);
    const auto is_carried = [&](std::string_view suffix) { return carries(lower, suffix); };
    return lower == "htpasswd" || std::ranges::any_of(source_suffixes, is_carried) ||
           std::ranges::any_of(more_suffixes, is_carried);
}

bool is_backup_name(std::string_view name) {
    const std::string lower = ascii::lowered(name);
    return std::ranges::any_of(backup_suffixes, [&](auto end) { return lower.ends_with(end); });
}

std::optional<std::string_view> original_of(std::string_view name) {
    if (name.size() > 2 && name.starts_with('#') && name.ends_with('#')) {
        return name.substr(1, name.size() - 2);
    }
    if (name.size() > 1 && name.ends_with('~')) return name.substr(0, name.size() - 1);
    const std::size_t cut = name.find_last_of("._-");
    if (cut == std::string_view::npos || cut == 0 || has_own_type(ascii::lowered(name))) {
        return std::nullopt;
    }
    return name.substr(0, cut);
}

}  // namespace foregate::site
