#include "foregate/adapters/site/documents.hpp"

#include <fstream>

#include "foregate/adapters/program.hpp"
#include "foregate/adapters/site/source_names.hpp"
#include "foregate/gateway/guards/password_hash.hpp"
#include "foregate/gateway/io/off_loop.hpp"
#include "foregate/protocols/http/media_type.hpp"

namespace foregate::site {
namespace {

struct Coding {
    std::string_view name;
    const char* suffix;
};
constexpr auto codings = std::to_array<Coding>({{"br", ".br"}, {"zstd", ".zst"}, {"gzip", ".gz"}});

bool is_our_output(const files::Status& status) {
    return std::ranges::any_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [&](int fd) {
        struct stat found{};
        return ::fstat(fd, &found) == 0 && status.is_same_file(files::Status::of(found));
    });
}

std::string start_of(const std::string& path, const files::Status& status) {
    constexpr std::size_t size = 1024;
    if (status.size <= files::OpenFile::small) return files::OpenFile(path).content.substr(0, size);
    leave_loop();
    std::string start(size, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), size);
    return start;
}

bool starts_as_php(std::string_view text) {
    return ascii::lowered(text.substr(0, 64)).find("<?php") != std::string::npos;
}

// The .htaccess that names one may be in a folder that nobody has asked for yet.
bool is_password_file(const std::string& path, const files::Status& status) {
    const std::string_view type = media_type_of(std::string_view(path).substr(path.rfind('/')));
    if (type != unknown_media_type && type != "text/plain") return false;
    const std::string start = start_of(path, status);
    for (std::string_view rest = start; !rest.empty();) {
        std::string_view line = ascii::take_until(rest, '\n');
        line = ascii::trim(line.substr(0, line.find('\r')));
        if (line.empty() || line.starts_with('#')) continue;
        ascii::take_until(line, ':');
        const bool is_url = line.starts_with("//");  // It could pass for one of crypt's.
        return !is_url && is_known_hash(std::string(ascii::take_until(line, ':')));
    }
    return false;
}

// A backup may have lost its run bit and its suffix, and its original may be gone.
bool is_program(const std::string& path, const files::Status& status) {
    const bool is_backup = is_backup_name(path);
    if (!status.is_executable() && !is_backup) return false;
    leave_loop();
    return looks_like_script(path) || (is_backup && starts_as_php(start_of(path, status)));
}

// Compressors copy the time, though some only its seconds.
bool is_current(const files::Status& sibling, const files::Status& original) {
    constexpr std::int64_t second = 1'000'000'000;
    return sibling.is_file() && (sibling.modified >= original.modified ||
                                 sibling.modified == original.modified / second * second);
}

}  // namespace

void Documents::keep_private(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    if (private_.insert(path).second) entries_.clear();
}

bool Documents::is_private(const files::Status& status) {
    std::unique_lock lock(mutex_);
    const std::set<std::string> paths = private_;
    lock.unlock();
    return is_our_output(status) || std::ranges::any_of(paths, [&](const std::string& path) {
               struct stat found{};  // One that this user cannot reach must not fail the request.
               return ::stat(path.c_str(), &found) == 0 &&
                      status.is_same_file(files::Status::of(found));
           });
}

// A copy is as secret as its original.
bool Documents::is_public(std::string path, std::optional<files::Status> status) {
    const std::size_t folder_size = path.rfind('/') + 1;
    for (int copies = 0; copies < 4; ++copies) {
        if (status && status->is_file() &&
            (is_private(*status) || is_program(path, *status) || is_password_file(path, *status))) {
            return false;
        }
        const auto original = original_of(std::string_view(path).substr(folder_size));
        if (!original) break;
        path = ascii::concat(std::string_view(path).substr(0, folder_size), *original);
        status = files::status(path);
    }
    return true;
}

Documents::Entry Documents::look_up(const std::string& path, const files::Status& status) {
    const Time now = Clock::now();
    if (auto known = entries_.find(path);
        known && known->status == status && now < known->trusted_until) {
        return std::move(*known);
    }
    Entry entry{
        .status = status,
        .trusted_until = now + 2s,
        .is_public = is_public(path, status),
        .has_siblings = std::ranges::any_of(
            codings,
            [&](const Coding& coding) { return files::status(path + coding.suffix).has_value(); }),
        .small_file = nullptr};
    if (entry.is_public && status.size <= files::OpenFile::small) {
        entry.small_file = std::make_shared<files::OpenFile>(path);
    }
    const bool is_stable =
        status.has_settled() && (!entry.small_file || entry.small_file->status == status);
    if (is_stable) entries_.put(path, entry, entry.small_file ? status.size + 256 : 0);
    return entry;
}

Documents::Document Documents::open(const std::string& path, const files::Status& status,
                                    const Request* request) {
    Entry entry = look_up(path, status);
    if (!entry.is_public) return {};
    for (const Coding& coding : codings) {
        if (!entry.has_siblings || request == nullptr) break;
        if (!accepts_coding(*request, coding.name)) continue;
        const std::string name = path + coding.suffix;
        const std::optional<files::Status> sibling = files::status(name);
        if (!sibling || !is_current(*sibling, status)) continue;
        Entry found = look_up(name, *sibling);
        if (!found.is_public) continue;
        if (!found.small_file) found.small_file = std::make_shared<files::OpenFile>(name);
        return {.file = std::move(found.small_file), .coding = coding.name, .has_siblings = true};
    }
    if (!entry.small_file) entry.small_file = std::make_shared<files::OpenFile>(path);
    return {.file = std::move(entry.small_file), .coding = {}, .has_siblings = entry.has_siblings};
}

}  // namespace foregate::site
