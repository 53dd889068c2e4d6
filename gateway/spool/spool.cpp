#include "foregate/gateway/spool/spool.hpp"

#include <fcntl.h>

#include <cstdlib>

#include "foregate/gateway/io/loop.hpp"

namespace foregate {

UniqueFd Spool::make_file() const {
    // Not O_TMPFILE, which network and some container file systems lack.
    std::string name = folder_ / "foregate-XXXXXX";
    UniqueFd file(::mkostemp(name.data(), O_CLOEXEC));
    if (!file) {
        throw std::system_error(errno, std::generic_category(),
                                "spool_dir: cannot make a file in " + folder_.string());
    }
    ::unlink(name.c_str());
    return file;
}

void Spool::check_writable() const { const UniqueFd trial = make_file(); }

SpoolFile::~SpoolFile() {
    spool_->used_ -= size_;
    // Closing it frees its pages and blocks, which takes a tenth of a second for each gigabyte.
    constexpr std::uint64_t slow_to_close = std::uint64_t{16} << 20;
    if (size_ >= slow_to_close && Loop::is_this_thread()) {
        Loop::current().run_aside([closed = std::make_shared<UniqueFd>(std::move(fd_))] {});
    }
}

bool SpoolFile::append(std::string_view bytes) {
    std::string cause = "it holds max_spool bytes; raise max_spool";
    if (spool_->used_.fetch_add(bytes.size()) + bytes.size() <= spool_->capacity_) {
        try {
            write_at_end(bytes);
            size_ += bytes.size();
            return true;
        } catch (const std::system_error& error) {
            cause = error.what();
        }
    }
    spool_->used_ -= bytes.size();
    if (spool_->full_warning_.allows()) log::warning("the spool is full: ", cause);
    return false;
}

void SpoolFile::write_at_end(std::string_view bytes) {
    if (!fd_) fd_ = spool_->make_file();
    // pwrite leaves the file's position at 0, for a script that gets it as stdin.
    for (auto at = static_cast<off_t>(size_); !bytes.empty();) {
        const ssize_t written =
            checked(::pwrite(fd_.get(), bytes.data(), bytes.size(), at), "writing to spool_dir");
        at += written;
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

}  // namespace foregate
