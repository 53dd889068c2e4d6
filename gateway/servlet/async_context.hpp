#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "foregate/protocols/http/request.hpp"
#include "foregate/protocols/http/response_head.hpp"

namespace foregate {

class Exchange;

/// Thrown by what is too late for its request: it has ended, or has been completed or dispatched.
class RequestOver : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A request whose response stays open after its handler has returned (Servlet 3.1 §2.3.3.3).
///
/// Any thread may call any method, at any time. What is asked before the handler has returned
/// takes effect then. Letting go of a context does not end it. Misuse throws std::logic_error.
///
/// Listeners run where their handler did: on the loop, or on the pool. Those of one request run
/// one at a time, and not before its handler has returned. What they throw is logged.
class AsyncContext : public std::enable_shared_from_this<AsyncContext> {
public:
    using Callback = std::function<void(AsyncContext&)>;

    // NOLINTBEGIN(readability-redundant-member-init): so that a designated list may omit any
    struct Listener {
        Callback on_timeout{};   // Unless one completes or dispatches, the response fails.
        Callback on_error{};     // The request has failed, or its client has left. See error().
        Callback on_complete{};  // Once, however it ended.
    };
    struct ReadListener {
        Callback on_data_available{};  // At the first data, then after is_ready() was false.
        Callback on_all_data_read{};
    };
    // NOLINTEND(readability-redundant-member-init)

    /// The part of the body that the handler has not read.
    class Input {
    public:
        /// Whether read() has data. Once false, it stays so until on_data_available.
        virtual bool is_ready() = 0;
        virtual bool is_finished() = 0;
        /// What has arrived, or nothing at the end. Without a read listener it waits for data.
        virtual std::string read(std::size_t most) = 0;
        std::string read() { return read(std::string::npos); }

    protected:
        ~Input() = default;
    };

    virtual ~AsyncContext() = default;

    /// The context that dispatched `exchange`, or null.
    static std::shared_ptr<AsyncContext> of(const Exchange& exchange);

    /// The request as the first handler had it.
    [[nodiscard]] virtual const Request& request() const = 0;
    /// What on_error heard: ClientLeft, HttpError, or whatever a handler or listener threw.
    [[nodiscard]] virtual std::exception_ptr error() const = 0;

    /// Replaces the head, until the first write.
    virtual void respond(ResponseHead head) = 0;
    /// Sends `bytes` in one piece, and first the head, even if they are empty. It waits only if
    /// the client is 64 MiB behind. On a loop, which must not wait, that fails the request.
    virtual void write(std::string_view bytes) = 0;

    /// Ends the response. After the end it does nothing, and neither does fail().
    virtual void complete() = 0;
    /// Ends it with a status, that of an HttpError or 500, or cuts it if it has begun.
    virtual void fail(std::exception_ptr error) = 0;
    /// Has the route of `target`, a path from the root, answer instead, until the first write.
    virtual void dispatch(std::string_view target) = 0;

    /// One that is added after the end hears of it at once.
    virtual void add_listener(Listener listener) = 0;
    /// Runs `work` as a listener is run. If it throws, the request fails.
    virtual void post(Callback work) = 0;

    // ---- I/O that never waits. If one of these listeners throws, the request fails. ----

    virtual void set_read_listener(ReadListener listener) = 0;
    virtual Input& input() = 0;
    /// It is called once unprompted, and then after each time that is_ready() was false.
    virtual void set_write_listener(Callback on_write_possible) = 0;
    /// Whether the client keeps up. With a write listener it stays false until that is called,
    /// and write() throws meanwhile.
    virtual bool is_ready() = 0;
};

}  // namespace foregate
