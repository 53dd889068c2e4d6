// One request and its response, whatever the HTTP version. It belongs to one loop.
//
// A handler drives the first half of the interface, and a connection the second. The response
// passes through an Outbox, so each side may finish without the other: a handler before its slow
// client has read, and a connection before its handler has cleaned up.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "foregate/gateway/handler.hpp"
#include "foregate/gateway/head_edits.hpp"
#include "foregate/gateway/io/condition.hpp"
#include "foregate/gateway/io/ticket.hpp"
#include "foregate/gateway/settings.hpp"
#include "foregate/gateway/spool/outbox.hpp"
#include "foregate/gateway/spool/upload.hpp"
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
    /// From now on the body is all that the client sends.
    virtual void upgrade() = 0;
    /// Ends the stream as if its client had left.
    virtual void close() = 0;

protected:
    ~Stream() = default;
};

/// What an observer hears when the client leaves before the end of its response.
class ClientLeft : public std::runtime_error {
public:
    ClientLeft() : std::runtime_error("the client has left") {}
};

class Exchange {
public:
    /// Follows an exchange through every handler that it is sent on to.
    class Observer {
    public:
        virtual ~Observer() = default;
        /// The connection has taken this much of the body, in all.
        virtual void on_output_taken(std::uint64_t total) = 0;
        /// Called once, when the last handler has ended. `failure` is null if all went well.
        virtual void on_end(std::exception_ptr failure) = 0;
    };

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
    /// Puts back bytes that read_body() returned last, for the next reader.
    void unread_body(std::string bytes) { upload_.unread(std::move(bytes)); }
    /// Collects the whole body, and sets the request's content_length. It can then be read again,
    /// by the next handler.
    Task<std::shared_ptr<const Body>> spool_body();

    // ---- Deadlines. When one passes, the response fails and the handler is destroyed. ----

    /// Starts `queue_timeout`. If another thread takes `ticket`, `timeout` starts by itself.
    /// Throws HttpError if the client has left, so that its request never runs.
    void await_turn(std::shared_ptr<Ticket> ticket = nullptr);
    /// Starts `timeout`, or restarts it because the backend has taken more of the request.
    /// `backend` names it in the log.
    void await_backend(std::string_view backend);
    /// Stops every deadline until the next await_backend(), for a handler that waits on events.
    /// It is destroyed as soon as its client closes, and at `graceful_timeout` answered with 503.
    void park();

    // ---- The response ----

    /// After a head that switches protocols, read_body() and write() are the raw connection.
    void respond(ResponseHead head);
    /// Responds with 101. Throws HttpError unless the client has asked for `protocol`.
    void upgrade(std::string_view protocol, ResponseHead head = {});
    /// Lets a filter change the head that its route responds with, an error's too. The last to
    /// ask goes first. It may be called after the filter has ended.
    void edit_head(std::function<void(ResponseHead&)> edit) { edits_.add(std::move(edit)); }
    /// Suspends only if the client is far behind. Bytes that nobody will read are dropped.
    Task<> write(std::string_view bytes);
    void send_file(FileRange range);
    /// Ends the response, as returning from the handler does.
    void finish();
    /// Answers with a status and a line of text, or cuts a response that has begun.
    void respond_plainly(unsigned status, std::string_view detail = {},
                         std::initializer_list<Field> fields = {});
    /// Fails the response, as throwing from the handler does. An empty cause is not logged.
    void fail(const std::exception_ptr& error);
    void fail(const HttpError& error) { fail(std::make_exception_ptr(error)); }
    /// Fails the response from a task beside the handler's, and has the handler destroyed.
    void abort(const std::exception_ptr& error);
    void abort(const HttpError& error) { abort(std::make_exception_ptr(error)); }
    /// Has the router serve a GET for `target` once the handler has returned. The fields of
    /// `kept` go with its response, if that is no error. Throws HttpError.
    void redirect(std::string_view target, const ResponseHead& kept = {});
    /// Has the router serve this same request at `target` once the handler has returned. Of
    /// `dropped`, only Set-Cookie reaches the client. Throws std::logic_error.
    void dispatch(std::string_view target, const ResponseHead& dropped = {});

    [[nodiscard]] const std::shared_ptr<Observer>& observer() const { return observer_; }
    void set_observer(std::shared_ptr<Observer> observer);

    /// Whether the client left, or was given up on, before the response had ended.
    [[nodiscard]] bool client_left() const { return client_ == Client::left; }
    /// Returns when client_left() turns true.
    Task<> wait_for_departure();
    /// False once further writes would be dropped.
    [[nodiscard]] bool wants_output() const {
        return state_ <= State::streaming && !client_left() && !delegation_;
    }

    // ---- For the router ----

    void set_routes(const RouteTable& routes) { routes_ = &routes; }
    /// A head whose body the handler has left to us, if it gave one. It is as yet unanswered.
    std::unique_ptr<ResponseHead> take_delegation() { return std::move(delegation_); }
    /// Switches to the request that redirect() or dispatch() asked for, if one did.
    bool follow_redirect();

    // ---- For connections ----

    enum class State : std::uint8_t { unanswered, streaming, complete, cut };

    void start(Handler& handler);
    [[nodiscard]] State state() const { return state_; }
    [[nodiscard]] bool handler_running() const { return !task_.done(); }
    [[nodiscard]] bool is_parked() const { return phase_ == Phase::parked; }
    [[nodiscard]] bool is_upgraded() const { return head_.switches_protocols(); }
    /// The head to send, with the length filled in if all of the body is already here.
    const ResponseHead& final_head();
    /// False for HEAD, 204 and 304.
    [[nodiscard]] bool sends_body() const;
    [[nodiscard]] Outbox& outbox() { return outbox_; }
    void on_output_sent();
    void on_half_close();
    /// The connection is done with it. A handler that is still running gets `timeout` to finish.
    static void release(std::unique_ptr<Exchange> exchange);

private:
    enum class Client : std::uint8_t { present, half_closed, served, left };
    enum class Phase : std::uint8_t { preparing, queued, running, parked, aborted };

    Task<> run(Handler& handler);
    static Task<> finish_alone(std::unique_ptr<Exchange> exchange);
    void report_end();
    void send_on(std::shared_ptr<Request> request);
    std::uint64_t admit(std::uint64_t size);
    void publish();
    void restart_timeout();
    void on_deadline();
    bool queue_wait_is_over();
    void cancel_handler();
    void cancel_handler_soon();

    std::shared_ptr<Request> request_;
    std::shared_ptr<Request> redirect_;
    unsigned redirects_ = 0;  // Since the last dispatch.
    unsigned dispatches_ = 0;
    Stream* stream_;  // Null once released.
    const RouteTable* routes_ = nullptr;
    const RouteSettings* route_;
    Upload upload_;

    HeadEdits edits_;
    std::unique_ptr<ResponseHead> delegation_;
    ResponseHead head_;
    Outbox outbox_;
    std::uint64_t bytes_written_ = 0;
    State state_ = State::unanswered;
    Client client_ = Client::present;
    std::exception_ptr failure_;
    std::shared_ptr<Observer> observer_;

    Phase phase_ = Phase::preparing;
    std::string backend_ = "the app";
    std::shared_ptr<Ticket> ticket_;
    Time queue_deadline_;
    Timer deadline_{[this] { on_deadline(); }};

    Condition changed_;
    Task<> task_;  // Last, so that it is cancelled while the rest still exists.
};

}  // namespace foregate
