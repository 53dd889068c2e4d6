// A Channel carries one request between its loop and code that is no coroutine: a handler on
// another thread, a callback, or whoever holds its AsyncContext. That side leaves news in it, and
// relay() applies the news to the Exchange. Either side may be the last to let go of it.
#pragma once

#include "foregate/gateway/io/condition.hpp"
#include "foregate/gateway/io/file_range.hpp"
#include "foregate/gateway/io/thread_pool.hpp"
#include "foregate/gateway/servlet/mailbox.hpp"
#include "foregate/gateway/spool/body.hpp"
#include "foregate/protocols/http/response_head.hpp"

namespace foregate {

class SharedContext;

/// A handler that is a plain function.
class Servlet {
public:
    virtual ~Servlet() = default;
    /// Answers through a Call. It must not throw.
    virtual void serve(std::shared_ptr<Channel> channel) = 0;
};

class Channel final : public Job, public std::enable_shared_from_this<Channel> {
public:
    /// Whether output is still wanted. It is `sated` after a whole response, as for HEAD, and
    /// `abandoned` once the relay has ended, as at a timeout.
    enum class Demand : std::uint8_t { open, sated, client_left, abandoned };
    enum class Input : std::uint8_t { awaited, ready, ended };

    /// What the other side has done since the loop last looked, in the order of these fields.
    struct News {
        std::shared_ptr<SharedContext> context;  // The handler has started it,
        std::optional<Duration> timeout;         // and has returned with it open.
        std::uint64_t body_read = 0;             // How much of a spooled body it took.
        std::string dispatch;                    // If it is set, the head is one to drop.
        std::optional<ResponseHead> head;
        std::string bytes;
        FileRange file;
        std::exception_ptr failure;
        bool ends = false;
        bool wants_input = false;
        bool is_last = false;
    };

    /// On the loop. Without `threads`, the servlet and its listeners run there too.
    Channel(std::weak_ptr<Servlet> servlet, ThreadPool* threads,
            std::shared_ptr<const Request> head, std::shared_ptr<const Body> spooled);

    void run() override;

    // ---- For the other side ----

    /// Lets `update` add to the news, unless the channel is abandoned.
    Demand tell(std::invocable<News&> auto&& update) {
        std::unique_lock lock(mailbox_->mutex_);
        const Demand demand = demand_;
        if (demand == Demand::abandoned) return demand;
        update(news_);
        post(lock);
        return demand;
    }
    /// Has the response failed even while the relay waits for a slow client.
    void interrupt(std::exception_ptr failure);
    [[nodiscard]] Demand demand() const { return demand_; }
    /// Blocks until the loop has taken the news. It must not be called on a loop.
    void wait_until_taken();

    /// If input is awaited, it also asks the loop for some.
    Input poll_input();
    /// Blocks until input is ready or has ended. False if the channel is abandoned first.
    bool wait_for_input();
    std::string take_input(std::size_t most = std::string::npos);
    void return_input(std::string_view bytes);
    /// After an upgrade, there is input beyond the body.
    void reopen_input();

    // ---- For the loop ----

    [[nodiscard]] bool has_news() const { return has_news_; }
    Condition::Wait wait_for_news() { return arrived_.wait(); }
    /// An interruption sets it off, once the news that came before has been taken.
    void set_alarm(Timer* alarm) { alarm_ = alarm; }
    [[nodiscard]] const std::exception_ptr& interruption() const { return interruption_; }
    News take_news();
    /// Nothing ends the input.
    void give_input(std::string_view bytes);
    void set_demand(Demand demand);

    // The other side may read these once the servlet runs.
    std::shared_ptr<const Request> request;
    std::shared_ptr<const Body> body;        // Null if there is none, or if it streams.
    std::shared_ptr<SharedContext> context;  // The one that was dispatched here, if any.
    Executor& executor;                      // Where listeners run.
    const char* const route;

private:
    friend class Mailbox;

    void post(std::unique_lock<std::mutex>& lock);
    void announce_news();

    std::weak_ptr<Servlet> servlet_;
    std::shared_ptr<Mailbox> mailbox_;

    // The loop's.
    bool has_news_;
    std::exception_ptr interruption_;
    Timer* alarm_ = nullptr;
    Condition arrived_;

    // Shared.
    News news_;
    bool posted_;
    std::atomic<Demand> demand_ = Demand::open;
    enum class Inflow : std::uint8_t { idle, asked, ended } inflow_;
    std::string input_;
    std::size_t input_taken_ = 0;
    std::condition_variable changed_;
};

}  // namespace foregate
