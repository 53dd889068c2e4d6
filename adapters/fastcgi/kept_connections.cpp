#include "foregate/adapters/fastcgi/kept_connections.hpp"

#include <map>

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

enum class Answer : std::uint8_t { none, free, unusable };

Answer read_answer(RecordDecoder& decoder, std::string_view bytes) {
    try {
        const auto piece = decoder.next(bytes);
        if (!piece) return Answer::none;
        const bool answers =
            piece->type == RecordType::get_values_result || piece->type == RecordType::unknown_type;
        return answers && bytes.empty() ? Answer::free : Answer::unusable;
    } catch (const BadResponse&) {
        return Answer::unusable;
    }
}

Task<Answer> probe(Descriptor& connection, Time deadline) {
    std::string bytes;
    append_probe(bytes);
    if (connection.write(bytes).size != bytes.size()) co_return Answer::unusable;
    RecordDecoder decoder;
    Answer answer = Answer::none;
    for (bool in_time = true; in_time && answer == Answer::none;) {
        in_time = co_await connection.readable(deadline);
        answer = connection.read(bytes).ended() ? Answer::unusable : read_answer(decoder, bytes);
    }
    co_return answer;
}

}  // namespace

KeptConnections::Shortage::Shortage(KeptConnections& kept) : kept_(kept) {
    const std::scoped_lock lock(kept.mutex_);
    ++kept.shortages_;
    kept.idle_.clear();
}

std::shared_ptr<KeptConnections> KeptConnections::of(const Address& address) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<KeptConnections>> in_use;
    const std::scoped_lock lock(mutex);
    std::erase_if(in_use, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<KeptConnections> kept = in_use[address.text()].lock();
    if (!kept) in_use[address.text()] = kept = std::make_shared<KeptConnections>();
    return kept;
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
// requests). It answers GET_VALUES, or sees the end of the stream, only once it is reading again.
Task<> KeptConnections::keep_when_free(Descriptor connection, Balancer::Lease lease,
                                       Duration timeout) {
    const Balancer::Lease held = std::move(lease);
    const Time deadline = deadline_after(timeout);
    const bool probes = wanted();
    if (probes) {
        const Time patience = answers_probes_ ? deadline : deadline_after(first_probe_timeout);
        const Answer answer = co_await probe(connection, patience);
        if (answer == Answer::unusable) co_return;
        if (answer == Answer::free) {
            answers_probes_ = true;
            const std::scoped_lock lock(mutex_);
            if (shortages_ == 0) idle_.push_back(connection.release());
            co_return;
        }
    }

    // Silence comes from a worker that is busy, and from one that ignores probes.
    ::shutdown(connection.fd(), SHUT_WR);
    std::string bytes;
    for (bool in_time = true; in_time;) {
        in_time = co_await connection.readable(deadline);
        if (connection.read(bytes).ended()) break;
        if (probes && !bytes.empty()) answers_probes_ = true;
    }
    if (probes && !answers_probes_) ++unanswered_probes_;
}

}  // namespace foregate::fastcgi
