// A Call is one request on its way between a loop and a Python thread. It holds no Python
// reference, so either may be the last to let go of it.
//
// Waking a loop for each response would cost more than the response. So a thread only leaves its
// news in the loop's Mailbox, and wakes the loop when it runs out of work. In case its next view
// is slow, the loop also looks by itself each millisecond, for as long as it finds something.
#pragma once

#include <condition_variable>
#include <mutex>

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/spool/body.hpp"
#include "foregate/gateway/spool/outbox.hpp"
#include "foregate/gateway/ticket.hpp"
#include "foregate/protocols/http/request.hpp"
#include "foregate/protocols/http/response_head.hpp"

namespace foregate::wsgi {

class Application;
class Call;

class Mailbox {
public:
    /// `wake` has the loop call collect().
    explicit Mailbox(std::function<void()> wake) : wake_(std::move(wake)) {}

    /// From any thread: wakes the loop if news is waiting.
    void flush();
    /// On the loop: tells the handlers that have news. Returns whether there were any.
    bool collect();
    /// On the loop: promises to collect() soon, or takes that back.
    void set_watched(bool watched);

private:
    friend class Call;

    std::function<void()> wake_;
    std::vector<std::shared_ptr<Call>> collected_;  // The loop's. It is kept for its capacity.

    std::mutex mutex_;  // It also guards what each Call shares.
    std::vector<std::shared_ptr<Call>> calls_;
    bool watched_ = false;
    bool woken_ = false;
};

class Call : public Ticket, public std::enable_shared_from_this<Call> {
public:
    enum class Ending : std::uint8_t { none, whole, failed };
    /// Whether output is still wanted. It is `sated` after a whole response, as for HEAD, and
    /// `abandoned` once the handler has ended, as at a timeout.
    enum class Demand : std::uint8_t { open, sated, client_left, abandoned };

    /// What the thread has done since the loop last looked, in the order of these fields.
    struct News {
        std::optional<ResponseHead> head;
        std::string bytes;
        FileRange file;
        Ending ending = Ending::none;
        bool wants_input = false;
        bool thread_is_done = false;
    };

    Call(std::weak_ptr<Application> app, std::shared_ptr<const Request> head,
         std::shared_ptr<const Body> spooled, std::shared_ptr<Mailbox> mailbox)
        : application(std::move(app)), request(std::move(head)), body(std::move(spooled)),
          mailbox_(std::move(mailbox)) {}

    // ---- For the thread ----

    /// Lets `update` add to the news, unless the call is abandoned.
    Demand tell(std::invocable<News&> auto&& update) {
        std::unique_lock lock(mailbox_->mutex_);
        const Demand demand = demand_;
        if (demand == Demand::abandoned) return demand;
        update(news_);
        post(lock);
        return demand;
    }
    [[nodiscard]] Demand demand() const { return demand_; }
    /// These two block, so release the GIL first.
    void wait_until_taken();
    /// The next bytes of a streamed body; empty at its end. Nothing if the call is abandoned.
    std::optional<std::string> read_input();

    // ---- For the loop ----

    [[nodiscard]] bool has_news() const { return has_news_; }
    Condition::Wait wait_for_news() { return news_arrived_.wait(); }
    News take_news();
    void give_input(std::string_view bytes);
    void set_demand(Demand demand);

    // The thread may read these once it has taken the ticket.
    std::weak_ptr<Application> application;
    std::shared_ptr<const Request> request;
    std::shared_ptr<const Body> body;  // Null if there is none, or if it streams.

private:
    friend class Mailbox;

    void post(std::unique_lock<std::mutex>& lock);

    std::shared_ptr<Mailbox> mailbox_;

    // The loop's.
    bool has_news_ = false;
    Condition news_arrived_;

    // Shared.
    News news_;
    bool posted_ = false;
    std::atomic<Demand> demand_ = Demand::open;
    std::optional<std::string> input_;
    std::condition_variable changed_;
};

}  // namespace foregate::wsgi
