#include "foregate/gateway/http1/connection.hpp"

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate {
namespace {

// A client that connected just before a drain has not had its chance to ask.
constexpr Duration first_request_grace = 1s;
constexpr Duration linger_silence = 2s;
constexpr Duration linger_total = 30s;
// One call must not hold the loop for long, however fast the client.
constexpr std::uint64_t max_sendfile = std::uint64_t{2} << 20;

/// Answers a request whose head was refused.
class Refusal final : public Handler {
public:
    explicit Refusal(HttpError error) : error_(std::move(error)) {}
    Task<> handle(Exchange&) override { throw error_; }

private:
    HttpError error_;
};

void free_buffer(std::string& buffer) { std::string().swap(buffer); }

}  // namespace

Http1Connection::Http1Connection(Service& service, UniqueFd socket, Endpoint client,
                                 Endpoint server)
    : service_(service), transport_(std::move(socket)), client_(std::move(client)),
      server_(std::move(server)), from_proxy_(service.proxies.trusts(client_)) {
    service.connections.push_back(*this);
}

void Http1Connection::on_drain_timeout() {
    if (exchange_ && (exchange_->is_parked() || exchange_->observer())) {
        exchange_->abort(HttpError(503));
    } else {
        close();
    }
}

// ---- Input ----

Task<> Http1Connection::receive() {
    while (input_ == Input::open) {
        if (inbox_.size() > http1::max_head) {
            const Task<> watcher = wait_for_reset();
            co_await inbox_has_room_.wait();
            continue;
        }
        co_await transport_.readable();
        const std::span<char> buffer = Loop::current().scratch();
        const IoResult result = transport_.read(buffer);
        if (result.ended()) end_input(result.failed() ? Input::failed : Input::ended);
        inbox_.append(buffer.data(), result.size);
        changed_.notify();
    }
    if (input_ == Input::ended) co_await wait_for_reset();
}

Task<> Http1Connection::wait_for_reset() {
    co_await transport_.wait_for_reset();
    end_input(Input::failed);
}

void Http1Connection::end_input(Input how) {
    input_ = std::max(input_, how);
    if (input_ == Input::ended && exchange_) exchange_->on_half_close();
    changed_.notify();
}

void Http1Connection::consume(std::size_t size) {
    inbox_.erase(0, size);
    inbox_has_room_.notify();
}

std::string Http1Connection::decode_buffered_body() {
    std::string bytes;
    std::string_view input = inbox_;
    while (!input.empty() && !body_.done()) bytes += body_.next(input);
    consume(inbox_.size() - input.size());
    return bytes;
}

Task<std::string> Http1Connection::read_body() {
    // Another protocol ends with the stream, and has its own idea of a stall.
    const bool is_upgraded = exchange_->is_upgraded();
    for (bool in_time = true;;) {
        std::string bytes = decode_buffered_body();
        if (!bytes.empty() || body_.done()) co_return bytes;
        if (is_upgraded && input_ == Input::ended) co_return bytes;
        if (input_ != Input::open) throw HttpError(400, "the request body was cut short");
        if (!in_time) throw HttpError(408, "the request body stalled");
        if (continue_ == Continue::expected) {
            continue_ = Continue::due;
            changed_.notify();
        }
        const Time deadline = is_upgraded ? never : deadline_after(service_.settings.io_timeout);
        free_buffer(inbox_);  // All of it has been decoded.
        ListHook reading;
        readers_.push_back(reading);
        while (in_time && inbox_.empty() && input_ == Input::open) {
            in_time = co_await changed_.wait(deadline);
        }
    }
}

// ---- Requests ----

Task<> Http1Connection::run() {
    const Task<> receiver = receive();
    const ServerSettings& settings = service_.settings;
    Next next = Next::request;
    for (bool first = true; next == Next::request; first = false) {
        Time deadline = deadline_after(first ? settings.head_timeout : settings.keep_alive);
        while (!request_has_begun()) {
            if (input_ != Input::open || (service_.draining && !first)) co_return;
            if (service_.draining)
                deadline = std::min(deadline, deadline_after(first_request_grace));
            const bool in_time = co_await changed_.wait(deadline);
            if (!in_time && !request_has_begun()) co_return;
        }
        next = co_await serve_request(first ? deadline : deadline_after(settings.head_timeout));
        // A handler that still awaits the body must not outlive this stream, nor take its end for
        // the body's.
        if (!readers_.empty()) {
            exchange_->abort(HttpError(400, "the request body was cut short"));
            readers_.clear();
        }
        Exchange::release(std::move(exchange_));
        // Pipelined requests that never wait would otherwise keep the loop to themselves.
        if (!inbox_.empty()) co_await Loop::current().yield();
    }
    if (next == Next::lingering_close) co_await linger();
}

bool Http1Connection::request_has_begun() {
    consume(inbox_.find_first_not_of("\r\n"));  // RFC 9112 §2.2
    if (inbox_.empty()) free_buffer(inbox_);
    return !inbox_.empty() && input_ != Input::failed;
}

std::size_t Http1Connection::scan_head(http1::HeadScanner& scanner, bool in_time) {
    const std::size_t size = scanner.scan(inbox_);
    if (size == 0 && input_ != Input::open) throw HttpError(400, "the request head was cut short");
    if (size == 0 && !in_time) throw HttpError(408, "the request head took too long");
    return size;
}

http1::Framing Http1Connection::accept_head(Request& request, std::size_t size) {
    if (size == inbox_.size()) {
        request.storage.swap(inbox_);
    } else {
        request.storage.assign(inbox_, 0, size);
    }
    consume(size);
    const http1::Framing framing = http1::parse_head(request);
    request.client = client_;
    request.server = server_;
    request.from_proxy = from_proxy_;
    if (from_proxy_) service_.proxies.apply(request);
    body_ = framing.chunked ? http1::BodyDecoder::chunked()
                            : http1::BodyDecoder::of_length(request.content_length.value_or(0));
    continue_ = framing.expects_continue ? Continue::expected : Continue::none;
    return framing;
}

// What the handler leaves of such a body can be dropped with no wait.
bool Http1Connection::body_has_arrived() const {
    http1::BodyDecoder trial = body_;
    try {
        for (std::string_view rest = inbox_; !rest.empty() && !trial.done();) trial.next(rest);
    } catch (const HttpError&) {
        return false;
    }
    return trial.done();
}

Task<Http1Connection::Next> Http1Connection::serve_request(Time head_deadline) {
    auto request = std::make_shared<Request>();
    http1::Framing framing;
    std::optional<Refusal> refusal;
    try {
        http1::HeadScanner scanner;
        std::size_t size = scan_head(scanner, true);
        while (size == 0) {
            const bool in_time = co_await changed_.wait(head_deadline);
            size = scan_head(scanner, in_time);
        }
        request->fields.reserve(scanner.lines());
        framing = accept_head(*request, size);
    } catch (const HttpError& error) {
        refusal.emplace(error);
    }
    exchange_ =
        std::make_unique<Exchange>(std::move(request), static_cast<Stream&>(*this), service_.spool);
    Exchange& exchange = *exchange_;
    if (input_ == Input::ended) exchange.on_half_close();
    exchange.start(refusal ? *refusal : service_.handler);

    while (exchange.state() == Exchange::State::unanswered) {
        if (input_ == Input::failed) co_return Next::close;
        if (continue_ == Continue::due) {
            continue_ = Continue::none;
            std::string interim(http1::continue_response);
            co_await send(interim);
        } else {
            co_await changed_.wait();
        }
    }

    // Responses that leave back to back cost their receiver one wake-up, not one each.
    co_await Loop::current().yield();
    const bool has_body_ended = body_.done() || body_has_arrived();
    const Next next =
        co_await send_response(framing.keep_alive && has_body_ended && !service_.draining);
    if (has_body_ended && !body_.done()) decode_buffered_body();
    const bool client_is_done = !refusal && !framing.keep_alive && body_.done() && inbox_.empty();
    if (next == Next::request || !client_is_done) co_return next;
    co_return Next::close;
}

// ---- Output. A failure is recorded in input_, after which these do nothing. ----

Task<Http1Connection::Next> Http1Connection::send_response(bool keep_alive) {
    using State = Exchange::State;
    Exchange& exchange = *exchange_;
    Outbox& outbox = exchange.outbox();
    const ResponseHead& head = exchange.final_head();
    const http1::ResponseWriter writer(head, exchange.request().version, exchange.sends_body(),
                                       keep_alive);
    std::string out;
    out.reserve(160 + head.field_lines().size() + outbox.memory().size());
    // A streaming backend has taken the request, so a client that still waits must go on.
    if (continue_ != Continue::none && exchange.state() == State::streaming) {
        out += http1::continue_response;
    }
    writer.write_head(out, std::time(nullptr));

    for (bool ended = false; !ended && input_ != Input::failed;) {
        if (const std::string_view bytes = outbox.memory(); !bytes.empty()) {
            writer.begin_run(out, bytes.size());
            writer.end_run(out.append(bytes));
            outbox.drop_memory();
        } else if (!outbox.empty()) {
            FileRange range = outbox.take_file();
            writer.begin_run(out, range.size);
            co_await send(out, true);
            co_await send_file(std::move(range));
            writer.end_run(out);
        }
        exchange.on_output_sent();
        ended = outbox.empty() && exchange.state() != State::streaming;
        if (ended && exchange.state() == State::complete) writer.end_body(out);
        if (!out.empty()) {
            co_await send(out);
        } else if (!ended && outbox.empty() && input_ != Input::failed) {
            free_buffer(out);
            outbox.shrink();
            co_await changed_.wait();
        }
    }

    const bool whole = exchange.state() == State::complete && input_ != Input::failed;
    if (whole && writer.keeps_alive()) co_return Next::request;
    if (!whole && writer.ends_by_close()) {
        transport_.reset_on_close();
        co_return Next::close;
    }
    co_return Next::lingering_close;
}

Task<> Http1Connection::send(std::string& bytes, bool more) {
    for (std::string_view rest = bytes; !rest.empty() && input_ != Input::failed;) {
        const IoResult result = transport_.write(rest, more);
        rest.remove_prefix(result.size);
        if (result.failed()) {
            end_input(Input::failed);
        } else if (!rest.empty()) {
            co_await wait_writable();
        }
    }
    bytes.clear();
}

Task<> Http1Connection::send_file(FileRange range) {
    while (range.size > 0 && input_ != Input::failed) {
        FileRange step = range;
        step.size = std::min(range.size, max_sendfile);
        co_await page_in(step);
        const IoResult result = transport_.write(step);
        range.offset += result.size;
        range.size -= result.size;
        if (result.ended()) {
            if (!result.failed()) log::error("a file shrank while it was being sent");
            transport_.reset_on_close();
            end_input(Input::failed);
        } else if (range.size > 0) {
            co_await wait_writable();
        }
    }
}

Task<> Http1Connection::wait_writable() {
    // A socket turns writable only when much of its buffer is free, which can take a slow but
    // steady reader longer than io_timeout.
    for (int unsent = transport_.unsent();;) {
        const bool in_time =
            co_await transport_.writable(deadline_after(service_.settings.io_timeout));
        if (in_time) co_return;
        if (const int before = std::exchange(unsent, transport_.unsent()); unsent >= before) break;
    }
    transport_.reset_on_close();
    end_input(Input::failed);
}

// Closing with input unread would reset the connection, and the client could lose the response.
Task<> Http1Connection::linger() {
    transport_.end_output();
    const Time limit = deadline_after(linger_total);
    for (bool in_time = true; in_time && input_ == Input::open;) {
        consume(inbox_.size());
        in_time = co_await changed_.wait(std::min(limit, deadline_after(linger_silence)));
    }
}

}  // namespace foregate
