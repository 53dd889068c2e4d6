#pragma once

#include <optional>

#include "foregate/gateway/io/timer.hpp"
#include "foregate/gateway/servlet/async_context.hpp"

namespace foregate {

class Channel;
class SharedContext;
struct FileRange;

/// A request and its response, for a handler that is a plain function. It lasts until that
/// returns, which ends the response unless it has called start_async(). Misuse throws
/// std::logic_error, and I/O that is too late for the request RequestOver.
class Call {
public:
    static constexpr Duration default_timeout = std::chrono::seconds(30);

    explicit Call(std::shared_ptr<Channel> channel);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    [[nodiscard]] const Request& request() const;
    /// The next bytes of the body; none at its end. It waits only under `stream_body` or after an
    /// upgrade, and on a loop it then throws instead.
    std::string read();

    /// Sets the head, a bare 200 otherwise, until the first write.
    void respond(ResponseHead head);
    /// Sends `bytes`, and first the head. Off a loop, it waits for a client that is far behind.
    void write(std::string_view bytes);
    /// Sends 101, after which reads and writes are the raw connection. Throws HttpError unless
    /// the client has asked for `protocol`.
    void upgrade(std::string_view protocol, ResponseHead head = {});

    /// Keeps the response open after the handler has returned, for `timeout`; 0 is for ever. If
    /// the handler throws, its status is 300 or more, or the request is HEAD, it still ends.
    std::shared_ptr<AsyncContext> start_async(Duration timeout = default_timeout);
    /// The context that this handler started, or that dispatched the request to it, or null.
    [[nodiscard]] std::shared_ptr<AsyncContext> context() const;

    // ---- For a Servlet ----

    [[nodiscard]] Channel& channel() const { return *channel_; }
    [[nodiscard]] bool is_async() const { return state_ == State::async; }
    /// False once further output would be dropped.
    [[nodiscard]] bool wants_output() const;
    /// The part of write() that cannot wait. It takes from the front of `bytes`, and returns true
    /// if the channel is full.
    bool offer(std::string_view& bytes);
    /// As the last of the body, and not after start_async().
    void send_file(FileRange range);
    /// Says how much of a spooled body was read by other means than read().
    void set_body_read(std::uint64_t size) { body_read_ = size; }
    /// Ends the response ahead of finish(), so that the client need not wait for a clean-up.
    void end_response(const std::exception_ptr& failure);
    /// The handler has returned, or thrown `failure`.
    void finish(const std::exception_ptr& failure);

private:
    enum class State : std::uint8_t { plain, async, ended };

    void tell_end(const std::exception_ptr& failure, bool is_last);

    std::shared_ptr<Channel> channel_;
    std::shared_ptr<SharedContext> context_;
    std::optional<ResponseHead> head_{std::in_place};  // Until it is sent.
    unsigned status_ = 200;
    std::uint64_t written_ = 0;
    std::uint64_t body_read_ = 0;
    State state_ = State::plain;
    bool is_dispatching_ = false;
};

}  // namespace foregate
