#include "foregate/gateway/files/open_file.hpp"

#include <fcntl.h>
#include <sys/uio.h>

#include <random>

#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/io/off_loop.hpp"
#include "foregate/protocols/http/date.hpp"

namespace foregate::files {
namespace {

std::string hex(std::integral auto number) { return std::string(ascii::Digits(number, 16).view()); }

std::string read_whole(int fd, std::uint64_t size) {
    std::string content(size, '\0');
    const iovec space{.iov_base = content.data(), .iov_len = content.size()};
    if (std::cmp_equal(::preadv2(fd, &space, 1, 0, RWF_NOWAIT), size)) return content;
    leave_loop();
    content.resize(static_cast<std::size_t>(checked(::preadv(fd, &space, 1, 0), "reading a file")));
    return content;
}

Task<> send_range(Exchange& exchange, const OpenFile& file, ByteRange range) {
    if (!exchange.wants_output()) co_return;
    if (file.descriptor) {
        exchange.send_file({.file = file.descriptor, .offset = range.offset, .size = range.size});
    } else {
        co_await exchange.write(std::string_view(file.content).substr(range.offset, range.size));
    }
}

std::string content_range(ByteRange range, std::uint64_t size) {
    return ascii::concat("bytes ", range.offset, "-", range.offset + range.size - 1, "/", size);
}

// RFC 9110 §14.6
Task<> send_parts(Exchange& exchange, const OpenFile& file, ResponseHead head,
                  std::string_view type, std::vector<ByteRange> ranges) {
    std::random_device random;
    const std::string boundary = hex(random()) + hex(random()) + hex(random());
    const std::string closing = ascii::concat("\r\n--", boundary, "--\r\n");
    std::vector<std::string> openings;
    std::uint64_t length = closing.size();
    for (const ByteRange range : ranges) {
        openings.push_back(ascii::concat(
            "\r\n--", boundary, "\r\nContent-Type: ", type,
            "\r\nContent-Range: ", content_range(range, file.status.size), "\r\n\r\n"));
        length += openings.back().size() + range.size;
    }
    head.add("Content-Type", "multipart/byteranges; boundary=" + boundary);
    head.set_content_length(length);
    exchange.respond(std::move(head));
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        co_await exchange.write(openings[i]);
        co_await send_range(exchange, file, ranges[i]);
    }
    co_await exchange.write(closing);
}

}  // namespace

OpenFile::OpenFile(const std::string& path) {
    UniqueFd file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (const int error = errno; !file) {
        if (error == ENOENT || error == ENOTDIR) throw HttpError(404);
        if (error != EACCES) throw HttpError(500, path, ": ", error_text(error));
        log::error(path, ": this user cannot read it; run chmod +r on it");
        throw HttpError(403);
    }
    struct stat found{};
    checked(::fstat(file.get(), &found), "reading a file");
    status = Status::of(found);
    if (!status.is_file()) throw HttpError(404);
    if (status.size <= small) {
        content = read_whole(file.get(), status.size);
        status.size = content.size();
    } else {
        descriptor = std::make_shared<UniqueFd>(std::move(file));
    }
    // Not by the time of modification, which copies keep and reproducible builds fix.
    validators.etag = ascii::concat("\"", hex(status.changed), "-", hex(status.size), "-",
                                    hex(status.inode), "\"");
    validators.modified = std::min(found.st_mtime, std::time(nullptr));  // RFC 9110 §8.8.2.1
    modified_date = format_date(validators.modified);
}

Task<> send(Exchange& exchange, const OpenFile& file, ResponseHead head, std::string_view type) {
    const std::uint64_t size = file.status.size;
    Selection selection{head.status(), {}};
    if (head.status() == 200) {
        selection = select(exchange.request(), size, file.validators);
        head.set_status(selection.status);
        head.add("ETag", file.validators.etag);
        head.add("Last-Modified", file.modified_date);
        head.add("Accept-Ranges", "bytes");
        if (selection.status == 412) throw HttpError(412);
        if (selection.status == 416) {
            const std::string extent = ascii::concat("bytes */", size);
            exchange.respond_plainly(416, {}, {{"Content-Range", extent}});
            co_return;
        }
    }
    if (selection.ranges.size() > 1) {
        co_await send_parts(exchange, file, std::move(head), type, std::move(selection.ranges));
        co_return;
    }
    const ByteRange range = selection.ranges.empty() ? ByteRange{0, size} : selection.ranges[0];
    if (!selection.ranges.empty()) head.add("Content-Range", content_range(range, size));
    if (head.allows_body()) {
        head.add("Content-Type", type);
        head.set_content_length(range.size);
    }
    exchange.respond(std::move(head));
    co_await send_range(exchange, file, range);
}

}  // namespace foregate::files
