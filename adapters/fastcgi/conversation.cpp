#include "foregate/adapters/fastcgi/conversation.hpp"

#include "foregate/gateway/log.hpp"

namespace foregate::fastcgi {

namespace {

std::string closing_with(const std::string& probe) {
    std::string records;
    append_record(records, RecordType::standard_input, {});
    return records + probe;
}

}  // namespace

Conversation::Conversation(Exchange& exchange, Descriptor& connection,
                           const std::string& worker_name, std::string opening, const Body* body,
                           const std::string& probe)
    : exchange_(exchange), connection_(connection), worker_name_(worker_name),
      has_probe_(!probe.empty()), sender_(exchange, connection, worker_name, std::move(opening),
                                          body, append_stdin, closing_with(probe)) {}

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
