#include "foregate/gateway/exchange.hpp"

#include "foregate/gateway/delegation.hpp"
#include "foregate/gateway/io/at_exit.hpp"
#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate {
namespace {

constexpr std::size_t write_step = spool_memory / 4;
constexpr unsigned max_redirects = 5;
// A long poll may be woken in vain, and park again, many times.
constexpr unsigned max_dispatches = 1000;

const RouteSettings& no_route() {
    static const RouteSettings defaults;
    return defaults;
}

void check_body_size(std::uint64_t size, const RouteSettings& route) {
    if (size > route.max_body) {
        throw HttpError(413, "the request body is over ", route.max_body, " bytes");
    }
}

}  // namespace

Exchange::Exchange(std::shared_ptr<Request> request, Stream& stream,
                   const std::shared_ptr<Spool>& spool)
    : request_(std::move(request)), stream_(&stream), route_(&no_route()), upload_(spool),
      outbox_(spool) {}

void Exchange::start(Handler& handler) {
    task_ = run(handler);
    Loop::current().set_activity(nullptr);
}

Task<> Exchange::run(Handler& handler) {
    const AtExit however_it_ends([this] { report_end(); });
    try {
        co_await handler.handle(*this);
        finish();
    } catch (...) {
        fail(std::current_exception());
    }
    deadline_.cancel();
    changed_.notify();
}

void Exchange::report_end() {
    upload_.clear();
    if (!observer_) return;
    if (!failure_ && client_left()) failure_ = std::make_exception_ptr(ClientLeft());
    if (!failure_ && state_ != State::complete) failure_ = std::make_exception_ptr(HttpError(503));
    std::exchange(observer_, nullptr)->on_end(failure_);
}

void Exchange::set_observer(std::shared_ptr<Observer> observer) {
    observer_ = std::move(observer);
    observer_->on_output_taken(outbox_.taken());
}

void Exchange::set_route(const RouteSettings& route) {
    route_ = &route;
    check_body_size(request_->content_length.value_or(0), route);
}

Task<std::string_view> Exchange::read_body() {
    if (!request_->has_body && !is_upgraded()) co_return std::string_view();
    if (upload_.has_next()) co_return co_await upload_.next();
    if (stream_ == nullptr) throw HttpError(400, "the connection has ended");
    // A wait for the client is not the backend's time.
    if (phase_ == Phase::running) deadline_.cancel();
    upload_.drop_piece();  // The wait may be long.
    std::string bytes = co_await stream_->read_body();
    if (phase_ == Phase::running) restart_timeout();
    const std::string_view piece = upload_.pass(std::move(bytes));
    if (!is_upgraded()) check_body_size(upload_.received(), *route_);
    co_return piece;
}

Task<std::shared_ptr<const Body>> Exchange::spool_body() {
    while (!upload_.spooled()) {
        const std::string_view bytes = co_await read_body();
        co_await upload_.collect(bytes);
    }
    if (request_->has_body) request_->content_length = upload_.spooled()->size();
    co_return upload_.spooled();
}

void Exchange::await_turn(std::shared_ptr<Ticket> ticket) {
    if (client_left()) {
        if (ticket) ticket->withdraw();
        throw HttpError(400, "the client left before its turn");
    }
    phase_ = Phase::queued;
    ticket_ = std::move(ticket);
    queue_deadline_ = deadline_after(route_->queue_timeout);
    deadline_.expire_at(std::min(queue_deadline_, deadline_after(route_->timeout)));
}

void Exchange::await_backend(std::string_view backend) {
    if (phase_ == Phase::aborted) return;
    phase_ = Phase::running;
    backend_ = backend;
    restart_timeout();
}

void Exchange::park() {
    if (phase_ == Phase::aborted) return;
    if (client_left()) {
        cancel_handler_soon();
    } else if (stream_ != nullptr) {  // Or the response is over, and the handler's time is short.
        phase_ = Phase::parked;
        deadline_.cancel();
        if (client_ == Client::half_closed) on_half_close();
    }
}

// `timeout` runs until the head. After that it runs only for a client that may be gone.
void Exchange::restart_timeout() {
    if (phase_ != Phase::running || stream_ == nullptr) return;
    const bool timed = state_ == State::unanswered || client_ == Client::half_closed;
    deadline_.expire_at(timed ? deadline_after(route_->timeout) : never);
}

// No thread tells the loop that it has taken a ticket, so the deadline looks, at least once in
// each `timeout`.
bool Exchange::queue_wait_is_over() {
    const bool expired = Loop::current().now() >= queue_deadline_;
    if (expired && (!ticket_ || ticket_->withdraw())) return true;
    if (const auto taken = ticket_ ? ticket_->taken_at() : std::nullopt) {
        phase_ = Phase::running;
        deadline_.expire_at(route_->timeout == Duration::zero() ? never : *taken + route_->timeout);
    } else {
        deadline_.expire_at(std::min(queue_deadline_, deadline_after(route_->timeout)));
    }
    return false;
}

void Exchange::on_deadline() {
    if (phase_ == Phase::queued) {
        if (!queue_wait_is_over()) return;
        fail(HttpError(503, "no process or thread came free within queue_timeout; raise "
                            "processes, connections, threads or workers"));
    } else if (phase_ == Phase::running) {
        std::string_view symptom = " sent no response head";
        if (state_ != State::unanswered) symptom = " sent nothing to a half-closed client";
        if (stream_ == nullptr) symptom = " went on without a client and did not finish";
        fail(
            HttpError(504, backend_, symptom, " within timeout; raise timeout if it needs longer"));
    }
    cancel_handler();
}

// The caller may be part of what must be destroyed.
void Exchange::cancel_handler_soon() {
    phase_ = Phase::aborted;
    deadline_.expire_at(Loop::current().now());
}

void Exchange::cancel_handler() {
    task_ = {};
    deadline_.cancel();
    changed_.notify();
}

void Exchange::respond(ResponseHead head) {
    if (state_ != State::unanswered || delegation_) return;
    if (head.delegates() && routes_ != nullptr && !is_for_proxy(head, *this, *routes_)) {
        delegation_ = std::make_unique<ResponseHead>(std::move(head));
        return;
    }
    head_ = std::move(head);
    // They are used once, so that if one throws, the failure can still be sent.
    if (!edits_.empty()) std::exchange(edits_, {}).apply(head_);
    state_ = State::streaming;
    phase_ = std::max(phase_, Phase::running);
    if (!sends_body() || head_.content_length() == 0U) state_ = State::complete;
    if (is_upgraded()) {
        upload_.clear();  // An empty body that was spooled would end the new input at once.
        if (stream_ != nullptr) stream_->upgrade();
    }
    publish();
}

void Exchange::upgrade(std::string_view protocol, ResponseHead head) {
    head.switch_to(protocol, *request_);
    respond(std::move(head));
}

bool Exchange::sends_body() const { return head_.allows_body() && request_->method != "HEAD"; }

// How much of `size` more bytes may be sent.
std::uint64_t Exchange::admit(std::uint64_t size) {
    if (delegation_) return 0;
    if (state_ == State::unanswered) throw std::logic_error("a handler wrote before respond()");
    const auto declared = head_.content_length();
    if (declared && sends_body() && bytes_written_ <= *declared &&
        size > *declared - bytes_written_) {
        log::error(describe(*request_), ": ", backend_, " sent more than its Content-Length of ",
                   *declared, "; the rest is dropped");
    }
    const std::uint64_t before = std::exchange(bytes_written_, bytes_written_ + size);
    if (!wants_output()) return 0;
    return declared ? std::min(size, *declared - before) : size;
}

Task<> Exchange::write(std::string_view bytes) {
    // Or a handler that never asks wants_output() would keep the loop, out of any deadline's reach.
    if (!wants_output()) co_await Loop::current().yield();
    bytes = bytes.substr(0, admit(bytes.size()));
    while (!bytes.empty() && wants_output()) {
        const std::string_view step = bytes.substr(0, write_step);
        if (!outbox_.append(step)) {
            // The client is the slow one here, and has io_timeout to answer to.
            if (phase_ == Phase::running) deadline_.cancel();
            co_await changed_.wait();
            continue;
        }
        bytes.remove_prefix(step.size());
        if (bytes.empty() && bytes_written_ >= head_.content_length().value_or(UINT64_MAX)) {
            state_ = State::complete;
        }
        publish();
        // Without a turn for the connection, a fast backend would spill past a fast client.
        if (outbox_.size() >= write_step) co_await Loop::current().yield();
    }
}

void Exchange::send_file(FileRange range) {
    range.size = admit(range.size);
    if (range.size == 0) return;
    outbox_.append(std::move(range));
    if (bytes_written_ >= head_.content_length().value_or(UINT64_MAX)) state_ = State::complete;
    publish();
}

void Exchange::publish() {
    restart_timeout();
    if (stream_ != nullptr) stream_->on_output();
}

void Exchange::on_output_sent() {
    changed_.notify();
    if (observer_) observer_->on_output_taken(outbox_.taken());
}

void Exchange::finish() {
    if (delegation_) return;
    if (state_ == State::unanswered) {
        fail(HttpError(500, "the handler returned without a response"));
    } else if (state_ == State::streaming) {
        if (const auto declared = head_.content_length(); declared && !client_left()) {
            fail(HttpError(502, backend_, " sent ", bytes_written_,
                           " bytes after a Content-Length of ", *declared));
            return;
        }
        state_ = State::complete;
        publish();
    }
}

const ResponseHead& Exchange::final_head() {
    if (state_ == State::complete && sends_body() && !head_.content_length()) {
        head_.set_content_length(outbox_.size());
    }
    return head_;
}

void Exchange::respond_plainly(unsigned status, std::string_view detail,
                               std::initializer_list<Field> fields) {
    delegation_.reset();
    if (state_ == State::streaming) {
        state_ = State::cut;
        publish();
    }
    if (state_ != State::unanswered) return;
    const std::string text =
        ascii::concat(status, " ", reason_phrase(status), detail.empty() ? "" : ": ", detail, "\n");
    ResponseHead head(status, fields);
    head.add("Content-Type", "text/plain; charset=utf-8");
    head.add("X-Content-Type-Options", "nosniff");
    if (status == 503) head.add("Retry-After", "5");
    if (status == 413) head.add("Connection", "close");  // Even if the whole body is here.
    head.set_content_length(text.size());
    respond(std::move(head));
    if (wants_output()) state_ = outbox_.append(text) ? State::complete : State::cut;
}

void Exchange::fail(const std::exception_ptr& error) {
    if (error == failure_) return;
    delegation_.reset();
    if (!failure_ && wants_output()) failure_ = error;
    const auto answer = [this](const HttpError& failure) {
        const std::string_view cause = failure.what();
        if (!cause.empty()) {
            log::write(failure.blames_client() ? log::Level::debug : log::Level::error,
                       ascii::concat(describe(*request_), ": ", cause));
        }
        respond_plainly(failure.status(), failure.blames_client() ? cause : "");
    };
    try {
        answer(as_http_error(error));
    } catch (...) {  // From a filter's edit, or for a status that is none.
        edits_ = {};
        answer(HttpError(500, as_http_error(std::current_exception()).what()));
    }
}

void Exchange::abort(const std::exception_ptr& error) {
    fail(error);
    cancel_handler_soon();
}

void Exchange::redirect(std::string_view target, const ResponseHead& kept) {
    send_on(redirected_request(request_, target));
    for (const Field& field : kept.fields()) edits_.keep(field);
    upload_.clear();
    ++redirects_;
}

void Exchange::dispatch(std::string_view target, const ResponseHead& dropped) {
    if (state_ != State::unanswered || delegation_) {
        throw std::logic_error("cannot dispatch: the response has begun");
    }
    std::shared_ptr<Request> request = dispatched_request(request_, target);
    for (const std::string& cookie : dropped.values("Set-Cookie")) {
        edits_.keep({"Set-Cookie", cookie});
    }
    send_on(std::move(request));
    redirects_ = 0;
    ++dispatches_;
}

void Exchange::send_on(std::shared_ptr<Request> request) {
    if (client_left()) {
        state_ = State::cut;
    } else {
        redirect_ = std::move(request);
    }
}

bool Exchange::follow_redirect() {
    if (!redirect_ || state_ != State::unanswered) return false;
    if (redirects_ > max_redirects) {
        throw HttpError(502, "over ", max_redirects, " local redirects in a row; look for a ",
                        "script whose Location leads back to itself");
    }
    if (dispatches_ > max_dispatches) {
        throw HttpError(500, "over ", max_dispatches, " dispatches; look for a handler that ",
                        "dispatches to itself");
    }
    request_ = std::move(redirect_);
    // Only now, for the handler may have gone on reading after it asked.
    const std::uint64_t consumed = upload_.restart();
    if (request_->content_length) *request_->content_length -= consumed;
    edits_.drop_edits();
    phase_ = Phase::preparing;
    backend_ = "the app";
    deadline_.cancel();
    return true;
}

Task<> Exchange::wait_for_departure() {
    while (!client_left()) co_await changed_.wait();
}

void Exchange::on_half_close() {
    client_ = Client::half_closed;
    if (is_parked() && is_upgraded()) phase_ = Phase::running;  // It is the end of the input.
    if (is_parked() && wants_output()) stream_->close();
    if (state_ == State::streaming) restart_timeout();
    changed_.notify();  // A write that waits for this client stops the clock again.
}

void Exchange::release(std::unique_ptr<Exchange> exchange) {
    if (exchange->handler_running()) Loop::current().adopt(finish_alone(std::move(exchange)));
}

Task<> Exchange::finish_alone(std::unique_ptr<Exchange> exchange) {
    Exchange& self = *exchange;
    self.client_ = self.state_ == State::complete ? Client::served : Client::left;
    const bool never_ran =
        self.phase_ == Phase::queued && (!self.ticket_ || self.ticket_->withdraw());
    if (never_ran || self.phase_ == Phase::aborted) co_return;
    if (self.is_parked() && self.client_left()) co_return;

    const Loop::Hold hold;
    self.stream_ = nullptr;
    self.phase_ = Phase::running;
    self.outbox_.clear();
    self.deadline_.expire_at(deadline_after(self.route_->timeout));
    self.changed_.notify();
    while (self.handler_running()) co_await self.changed_.wait();
}

}  // namespace foregate
