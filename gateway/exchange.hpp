// One request and its response, whatever the HTTP version. It belongs to one loop.
//
// A handler drives the first half of the interface, and a connection the second. The response
// passes through an Outbox, so each side may finish without the other: a handler before its slow
// client has read, and a connection before its handler has cleaned up.
#pragma once

#include <memory>
#include <optional>

#include "foregate/gateway/handler.hpp"
#include "foregate/gateway/io/condition.hpp"
#include "foregate/gateway/settings.hpp"
#include "foregate/gateway/spool/body.hpp"
#include "foregate/gateway/spool/outbox.hpp"
#include "foregate/gateway/ticket.hpp"
#include "foregate/protocols/http/error.hpp"
#include "foregate/protocols/http/request.hpp"
#include "foregate/protocols/http/response_head.hpp"

namespace foregate {

/// What an HTTP version provides to an Exchange.
class Stream {
public:
    /// The next bytes of the body; empty at its end. Throws HttpError.
    virtual Task<std::string> read_body() = 0;
    /// The exchange has a head, more of the body, or its end to send.
    virtual void on_output() = 0;

protected:
    ~Stream() = default;
};

class Exchange {
public:
    Exchange(std::shared_ptr<Request> request, Stream& stream, const std::shared_ptr<Spool>& spool);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;

    // ---- The request ----

    [[nodiscard]] Request& request() const { return *request_; }
    /// For another thread, which may need it after the exchange has ended.
    [[nodiscard]] std::shared_ptr<const Request> share_request() const { return request_; }

    [[nodiscard]] const RouteSettings& route() const { return *route_; }
    /// Applies a route's limits. Throws HttpError if the declared body is too large.
    void set_route(const RouteSettings& route);

    /// The next bytes of the body, valid until the next call; empty at its end. A body that is
    /// cut short, stalled, malformed or too large throws HttpError.
    Task<std::string_view> read_body();
    /// Collects the whole body, and sets the request's content_length.
    Task<std::shared_ptr<const Body>> spool_body();

    // ---- Deadlines. When one passes, the response fails and the handler is destroyed. ----

    /// Starts `queue_timeout`. If another thread takes `ticket`, `timeout` starts by itself.
    /// Throws HttpError if the client has left, so that its request never runs.
    void await_turn(std::shared_ptr<Ticket> ticket = nullptr);
    /// Starts `timeout`, or restarts it because the backend has taken more of the request.
    /// `backend` names it in the log.
    void await_backend(std::string_view backend);

    // ---- The response ----

    void respond(ResponseHead head);
    /// Suspends only if the client is far behind. Bytes that nobody will read are dropped.
    Task<> write(std::string_view bytes);
    void send_file(FileRange range);
    /// Ends the response, as returning from the handler does.
    void finish();
    /// Answers with a status and a line of text, or cuts a response that has begun.
    void respond_plainly(unsigned status, std::string_view detail = {});
    /// Fails the response, as throwing from the handler does. An empty cause is not logged.
    void fail(const HttpError& error);
    /// Fails the response from a task beside the handler's, and has the handler destroyed.
    void abort(const HttpError& error);
    /// Has the router serve a GET for `target` once the handler has returned. Throws HttpError.
    void redirect(std::string_view target);
    /// Switches to the request that redirect() asked for, if it did.
    bool follow_redirect();

    /// Whether the client left, or was given up on, before the response had ended.
    [[nodiscard]] bool client_left() const { return client_ == Client::left; }
    /// Returns when client_left() turns true.
    Task<> wait_for_departure();
    /// False once further writes would be dropped.
    [[nodiscard]] bool wants_output() const { return state_ <= State::streaming && !client_left(); }

    // ---- For connections ----

    enum class State : std::uint8_t { unanswered, streaming, complete, cut };

    void start(Handler& handler);
    [[nodiscard]] State state() const { return state_; }
    [[nodiscard]] bool handler_running() const { return !task_.done(); }
    /// The head to send, with the length filled in if all of the body is already here.
    const ResponseHead& final_head();
    /// False for HEAD, 204 and 304.
    [[nodiscard]] bool sends_body() const;
    [[nodiscard]] Outbox& outbox() { return outbox_; }
    void on_output_sent() { changed_.notify(); }
    void on_half_close();
    /// The connection is done with it. A handler that is still running gets `timeout` to finish.
    static void release(std::unique_ptr<Exchange> exchange);

private:
    enum class Client : std::uint8_t { present, half_closed, served, left };
    enum class Phase : std::uint8_t { preparing, queued, running, aborted };

    Task<> run(Handler& handler);
    static Task<> finish_alone(std::unique_ptr<Exchange> exchange);
    std::uint64_t admit(std::uint64_t size);
    void publish();
    void restart_timeout();
    void on_deadline();
    bool queue_wait_is_over();
    void cancel_handler();
    void check_body_size(std::uint64_t size) const;

    std::shared_ptr<Request> request_;
    std::shared_ptr<Request> redirect_;
    Stream* stream_;  // Null once released.
    const std::shared_ptr<Spool>& spool_;
    const RouteSettings* route_;
    std::string body_piece_;  // What read_body() last returned, which may outlive the stream.
    std::uint64_t bytes_read_ = 0;

    ResponseHead head_;
    Outbox outbox_;
    std::uint64_t bytes_written_ = 0;
    State state_ = State::unanswered;
    Client client_ = Client::present;

    Phase phase_ = Phase::preparing;
    std::string backend_ = "the app";
    std::shared_ptr<Ticket> ticket_;
    Time queue_deadline_;
    Timer deadline_{[this] { on_deadline(); }};

    Condition changed_;
    Task<> task_;  // Last, so that it is cancelled while the rest still exists.
};

}  // namespace foregate
