#pragma once

#include <memory>

#include "foregate/gateway/files/status.hpp"
#include "foregate/gateway/io/task.hpp"
#include "foregate/gateway/io/unique_fd.hpp"
#include "foregate/protocols/http/response_head.hpp"
#include "foregate/protocols/http/selection.hpp"

namespace foregate {
class Exchange;
}

namespace foregate::files {

/// A file that is ready to be sent.
struct OpenFile {
    /// Up to this size a file is read, so that it leaves with its head in one write.
    static constexpr std::uint64_t small = std::uint64_t{32} << 10U;

    /// It may call leave_loop(). Throws HttpError.
    explicit OpenFile(const std::string& path);

    Status status;
    std::shared_ptr<const UniqueFd> descriptor;  // Null if it is small,
    std::string content;                         // and so is here.
    Validators validators;
    std::string modified_date;
};

/// Answers with `file`, which must last until the task ends. A `head` of 200 becomes what the
/// request's conditions and ranges call for.
Task<> send(Exchange& exchange, const OpenFile& file, ResponseHead head, std::string_view type);

}  // namespace foregate::files
