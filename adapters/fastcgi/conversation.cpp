#include "foregate/adapters/fastcgi/conversation.hpp"

#include "foregate/gateway/log.hpp"

namespace foregate::fastcgi {

Conversation::Conversation(Exchange& exchange, Descriptor& connection,
                           const std::string& worker_name, std::string opening, const Body* body,
                           std::string probe)
    : exchange_(exchange), connection_(connection), worker_name_(worker_name),
      has_probe_(!probe.empty()), sender_(send(std::move(opening), body, std::move(probe))) {}

Task<> Conversation::send(std::string records, const Body* body, std::string probe) {
    try {
        for (std::uint64_t offset = 0; body != nullptr && offset < body->size();) {
            const std::string bytes = co_await body->fetch(offset);
            append_stdin(records, bytes);
            offset += bytes.size();
            if (offset == body->size()) break;
            const bool flushed = co_await flush(records);
            if (!flushed) co_return;
        }
        while (cgi::streams_body(exchange_, body)) {
            const bool flushed = co_await flush(records);
            if (!flushed) co_return;
            const std::string_view bytes = co_await exchange_.read_body();
            if (bytes.empty()) break;
            append_stdin(records, bytes);
        }
        append_record(records, RecordType::standard_input, {});
        records += probe;
        sent_all_ = co_await flush(records);
    } catch (const HttpError& error) {
        exchange_.abort(error);
    } catch (const std::system_error& error) {
        exchange_.abort(HttpError(500, error.what()));
    }
}

// A failure is left for receive() to find: the worker may have answered before it closed.
Task<bool> Conversation::flush(std::string& records) {
    for (std::string_view rest = records; !rest.empty();) {
        const IoResult result = connection_.write(rest);
        if (result.failed()) co_return false;
        if (bytes_sent_ > 0 && result.size > 0) exchange_.await_backend(worker_name_);
        bytes_sent_ += result.size;
        rest.remove_prefix(result.size);
        if (!rest.empty()) co_await connection_.writable();
    }
    records.clear();
    co_return true;
}

Task<bool> Conversation::receive() {
    cgi::Relay relay(exchange_);
    RecordDecoder decoder;
    std::optional<log::StderrLines> errors;
    for (;;) {
        co_await connection_.readable();
        if (connection_.read(received_).ended()) break;
        std::string_view input = received_;
        for (auto piece = decoder.next(input); piece; piece = decoder.next(input)) {
            if (answers_management_record(piece->type)) {
                has_probe_ = false;  // It reads while it works, so this shows nothing.
                continue;
            }
            answered_ = true;
            if (piece->type == RecordType::standard_output) {
                co_await relay.feed(piece->content);
            } else if (piece->type == RecordType::standard_error) {
                if (!errors) errors.emplace(worker_name_);
                errors->feed(piece->content);
            } else if (piece->type == RecordType::end_request) {
                check_end_request(piece->content);
                received_.erase(0, received_.size() - input.size());
                relay.finish();
                co_return true;
            }
        }
        // Closing is the only way to tell a worker that its client has gone.
        if (relay.is_futile()) throw HttpError(502);
    }
    if (answered_) throw BadResponse("it closed the connection before END_REQUEST; did it crash?");
    co_return false;
}

}  // namespace foregate::fastcgi
