#include "foregate/adapters/fastcgi/kept_connections.hpp"

#include "foregate/protocols/fastcgi/record.hpp"
#include "foregate/protocols/http/error.hpp"

namespace foregate::fastcgi {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_probe_timeout = 100ms;

bool is_open_and_quiet(const UniqueFd& connection) {
    char byte = 0;
    return IoResult::of(::recv(connection.get(), &byte, 1, MSG_PEEK)).would_block();
}

/// Nothing until the answer is whole; then whether it is the right one, and all that came.
std::optional<bool> read_answer(RecordDecoder& decoder, std::string_view bytes) {
    try {
        const auto piece = decoder.next(bytes);
        if (!piece) return std::nullopt;
        const bool answers =
            piece->type == RecordType::get_values_result || piece->type == RecordType::unknown_type;
        return answers && bytes.empty();
    } catch (const BadResponse&) {
        return false;
    }
}

}  // namespace

KeptConnections::Shortage::Shortage(KeptConnections& kept) : kept_(kept) {
    const std::scoped_lock lock(kept.mutex_);
    ++kept.shortages_;
    kept.idle_.clear();
}

Descriptor KeptConnections::take() {
    const std::scoped_lock lock(mutex_);
    while (!idle_.empty()) {
        UniqueFd connection = std::move(idle_.back());
        idle_.pop_back();
        if (is_open_and_quiet(connection)) return Descriptor(std::move(connection));
    }
    return {};
}

// After END_REQUEST a worker may stay busy (fastcgi_finish_request), or exit (php-cgi after 500
// requests). It answers GET_VALUES only once it is reading again.
Task<> KeptConnections::keep_when_free(Descriptor connection, Balancer::Lease lease,
                                       Duration timeout) {
    const Balancer::Lease held = std::move(lease);
    std::string bytes;
    append_probe(bytes);
    if (connection.write(bytes).size != bytes.size()) co_return;

    const Time deadline = deadline_after(answers_probes_ ? timeout : first_probe_timeout);
    RecordDecoder decoder;
    std::optional<bool> is_free;
    while (!is_free) {
        const bool in_time = co_await connection.readable(deadline);
        if (connection.read(bytes).ended()) is_free = false;
        if (!is_free) is_free = read_answer(decoder, bytes);
        if (!is_free && !in_time) is_free = false;
    }
    if (!*is_free) {
        if (!answers_probes_) ++unanswered_probes_;
        co_return;
    }
    answers_probes_ = true;
    const std::scoped_lock lock(mutex_);
    if (shortages_ == 0) idle_.push_back(connection.release());
}

}  // namespace foregate::fastcgi
