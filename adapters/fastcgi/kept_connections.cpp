#include "foregate/adapters/fastcgi/kept_connections.hpp"

#include <map>

#include "foregate/gateway/io/loop.hpp"
#include "foregate/protocols/http/error.hpp"

namespace foregate::fastcgi {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_probe_timeout = 100ms;
// php-fpm counts a connection's idle time against its next request, and may kill that for it.
constexpr Duration longest_idle = 200ms;

bool is_open_and_quiet(const UniqueFd& connection) {
    char byte = 0;
    return IoResult::of(::recv(connection.get(), &byte, 1, MSG_PEEK)).would_block();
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
        UniqueFd connection = std::move(idle_.back().connection);
        idle_.pop_back();
        if (is_open_and_quiet(connection)) return Descriptor(std::move(connection));
    }
    return {};
}

void KeptConnections::keep(Descriptor& connection) {
    const std::scoped_lock lock(mutex_);
    if (shortages_ > 0) return;
    idle_.push_back({.connection = connection.release(), .since = Loop::current().now()});
    if (closer_.expired()) Loop::current().adopt(close_when_stale());
}

// It begins with the mutex held.
Task<> KeptConnections::close_when_stale() {
    const auto running = std::make_shared<bool>();
    closer_ = running;
    for (;;) {
        co_await sleep_for(longest_idle / 2);
        const Time stale = Loop::current().now() - longest_idle;
        const std::scoped_lock lock(mutex_);
        std::erase_if(idle_, [stale](const Idle& idle) { return idle.since <= stale; });
        if (idle_.empty()) {
            closer_.reset();
            co_return;
        }
    }
}

std::string KeptConnections::probe_after(std::size_t size) const {
    std::string records;
    if (may_drop_input_) append_filler(records, worker_read_size - size);
    append_probe(records);
    return records;
}

KeptConnections::Answer KeptConnections::read_answer(RecordDecoder& decoder, const Used& used) {
    std::string_view bytes = used.received;
    try {
        const auto piece = decoder.next(bytes);
        if (!piece) return Answer::none;
        if (!answers_management_record(piece->type)) return Answer::unusable;
        // A worker that answers the filler needs none. Its answer to the probe is still to come.
        const bool says_nothing = piece->content.empty() || piece->type == RecordType::unknown_type;
        if (used.has_probe && says_nothing && may_drop_input_.exchange(false))
            return Answer::unusable;
        return bytes.empty() ? Answer::free : Answer::unusable;
    } catch (const BadResponse&) {
        return Answer::unusable;
    }
}

Task<KeptConnections::Answer> KeptConnections::await_answer(Used& used, Time deadline) {
    if (!used.has_probe) {
        std::string probe;
        append_probe(probe);
        if (used.connection.write(probe).size != probe.size()) co_return Answer::unusable;
    }
    RecordDecoder decoder;
    Answer answer = read_answer(decoder, used);
    for (bool in_time = true; in_time && answer == Answer::none;) {
        in_time = co_await used.connection.readable(deadline);
        if (used.connection.read(used.received).ended()) co_return Answer::unusable;
        answer = read_answer(decoder, used);
    }
    co_return answer;
}

Task<> KeptConnections::keep_when_free(Used given, Duration timeout) {
    Used used = std::move(given);
    const Time deadline = deadline_after(timeout);
    const bool probes = wanted();
    if (probes) {
        const Time patience = answers_probes_ ? deadline : deadline_after(first_probe_timeout);
        const Answer answer = co_await await_answer(used, patience);
        if (answer == Answer::unusable) co_return;
        if (answer == Answer::free) {
            answers_probes_ = true;
            keep(used.connection);
            co_return;
        }
    }

    // Silence comes from a worker that is busy, and from one that ignores probes. Each closes
    // when it is free and finds the end of the stream.
    ::shutdown(used.connection.fd(), SHUT_WR);
    for (bool in_time = true; in_time;) {
        in_time = co_await used.connection.readable(deadline);
        if (used.connection.read(used.received).ended()) break;
        if (probes && !used.received.empty()) answers_probes_ = true;
    }
    if (probes && !answers_probes_) ++unanswered_probes_;
}

}  // namespace foregate::fastcgi
