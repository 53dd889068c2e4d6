// The AsyncContext that threads share. It touches no Exchange: it leaves news in a Channel, and
// hears back from the relay and as the exchange's observer.
//
// A request has one context, and a Cycle for each start_async:
//
//   starting ── the handler returns ──► parked ── complete, fail, dispatch ──► no cycle ──► ended
//       ▲                                                                          │
//       └────────────────── the target of the dispatch starts again ───────────────┘
//
// The exchange may end it in any state. No code of the user's runs, or is destroyed, under its
// lock.
#pragma once

#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/servlet/async_context.hpp"
#include "foregate/gateway/servlet/channel.hpp"
#include "foregate/gateway/servlet/context_input.hpp"
#include "foregate/gateway/servlet/cycle.hpp"
#include "foregate/gateway/servlet/listener_queue.hpp"

namespace foregate {

class SharedContext final : public AsyncContext, public Exchange::Observer {
public:
    explicit SharedContext(const Channel& channel);

    [[nodiscard]] const Request& request() const override { return *request_; }
    [[nodiscard]] std::exception_ptr error() const override;
    void respond(ResponseHead head) override;
    void write(std::string_view bytes) override;
    void complete() override;
    void fail(std::exception_ptr error) override;
    void dispatch(std::string_view target) override;
    void add_listener(Listener listener) override { add_listener(std::move(listener), nullptr); }
    void post(Callback work) override;
    void set_read_listener(ReadListener listener) override {
        input_.set_listener(std::move(listener), nullptr);
    }
    ContextInput& input() override { return input_; }
    void set_write_listener(Callback listener) override {
        set_write_listener(std::move(listener), nullptr);
    }
    bool is_ready() override;

    // ---- For a binding to another language, whose listeners have their own executor ----

    void add_listener(Listener listener, std::shared_ptr<Executor> executor);
    void set_write_listener(Callback listener, std::shared_ptr<Executor> executor);
    /// The part of write() that cannot wait. It returns the channel to wait on, if need be.
    [[nodiscard]] std::shared_ptr<Channel> offer(std::string_view bytes);
    [[nodiscard]] bool is_open() const;
    void* peer = nullptr;  // The binding's own object. Nothing here touches it.

    // ---- For the Call of the handler ----

    /// `written` is how much the handler has sent already, if it has sent its head.
    void start(std::shared_ptr<Channel> channel, Duration timeout,
               std::optional<std::uint64_t> written);
    /// The handler is about to send `size` bytes, and `head` if it has yet to go. False if they
    /// are to be dropped for a dispatch.
    bool admit(std::optional<ResponseHead>& head, std::size_t size);
    /// `head` is the one that it has not sent. Unless it `succeeded`, its response is the whole.
    void on_return(std::optional<ResponseHead> head, bool succeeded, std::exception_ptr failure);

    // ---- For the loop ----

    /// The first time, listeners hear it. The second, they have taken too long.
    void on_timeout();
    void on_input();
    void on_output_taken(std::uint64_t total) override;
    void on_end(std::exception_ptr failure) override;

private:
    friend class ContextInput;

    /// Holds the lock. After it, delivers what was queued and lets go of a cycle that has ended.
    class Change {
    public:
        explicit Change(SharedContext& context);
        Change(const Change&) = delete;
        Change& operator=(const Change&) = delete;
        ~Change();

    private:
        SharedContext& context_;
        std::shared_ptr<Cycle> cycle_;
    };
    struct Subscriber {
        Listener listener;
        std::shared_ptr<Executor> executor;
    };

    // These need the lock.
    Cycle& open_cycle(std::string_view action);
    void decide(Cycle::Verdict verdict);
    void conclude();
    void enqueue(std::shared_ptr<Executor> executor, std::function<void()> call);
    std::shared_ptr<Executor> enqueue_each(Callback Listener::* event);
    void enqueue_end();
    void prompt_writer();

    void expire(const std::shared_ptr<Cycle>& cycle);
    void call_writer(const std::shared_ptr<Cycle>& cycle);
    void call_or_log(const Callback& callback);
    void call_or_fail(const Callback& callback);

    const std::shared_ptr<const Request> request_;
    const std::shared_ptr<ListenerQueue> queue_ = std::make_shared<ListenerQueue>();
    ContextInput input_{*this};

    mutable std::mutex mutex_;
    std::shared_ptr<Executor> executor_;  // That of the last handler to start.
    const char* route_;
    std::shared_ptr<Cycle> cycle_;
    std::vector<std::shared_ptr<const Subscriber>> subscribers_;
    std::uint64_t output_taken_ = 0;
    std::exception_ptr expiry_;  // The failure that stands for a timeout, which is no error.
    std::exception_ptr error_;
    bool ended_ = false;
};

}  // namespace foregate
