#include "foregate/gateway/servlet/relay.hpp"

#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/servlet/shared_context.hpp"

namespace foregate {
namespace {

/// One loop's link to a pool. It hands over all that one poll brought, with one wake-up.
class Courier {
public:
    explicit Courier(ThreadPool& threads) : threads_(threads), sender_(send_batches()) {
        threads.when_idle([mailbox = Mailbox::current()] { mailbox->flush(); });
    }

    void submit(std::shared_ptr<Job> job) {
        batch_.push_back(std::move(job));
        batch_begun_.notify();
    }

private:
    Task<> send_batches() {
        for (;;) {
            while (batch_.empty()) co_await batch_begun_.wait();
            co_await Loop::current().yield();
            Mailbox::watch();
            threads_.submit(batch_);
        }
    }

    ThreadPool& threads_;
    std::vector<std::shared_ptr<Job>> batch_;
    Condition batch_begun_;
    Task<> sender_;
};

/// What the loop does for one Channel, beside passing its output on.
class Attendant {
public:
    Attendant(Exchange& exchange, Channel& channel)
        : exchange_(exchange), channel_(channel), body_(channel.body) {
        channel.set_alarm(&alarm_);
    }
    Attendant(const Attendant&) = delete;
    Attendant& operator=(const Attendant&) = delete;

    ~Attendant() {
        channel_.set_alarm(nullptr);
        if (channel_.demand() == Channel::Demand::abandoned) return;
        if (channel_.withdraw() && !context_) {
            channel_.request.reset();
            channel_.body.reset();
        }
        channel_.set_demand(Channel::Demand::abandoned);
        observe(channel_.take_news());  // A context that has only just started hears the end too.
    }

    /// What comes before the body in `news`.
    void prepare(Channel::News& news) {
        observe(news);
        if (body_read_ == 0) body_read_ = news.body_read;
        if (!news.dispatch.empty()) dispatch(news);
        // Before it is parked, when a half-close ends any request but one that has been upgraded.
        if (news.head) exchange_.respond(std::move(*news.head));
        if (news.is_last && !news.failure) {
            if (std::exchange(is_parked_, false)) exchange_.await_backend("the app");
            alarm_.cancel();
        } else if (news.timeout) {
            park(*news.timeout);
        }
    }

    /// Returns whether more news is to come.
    bool follow_up(const Channel::News& news) {
        if (news.is_last) return false;
        // The exchange itself ends a parked request whose client leaves, unless it is upgraded.
        if (is_parked_ && !exchange_.is_upgraded()) {
            watcher_.reset();
        } else if (!watcher_) {
            watcher_ = report_departure();
        }
        if (!exchange_.wants_output()) {
            channel_.set_demand(Channel::Demand::sated);
            if (is_parked_ && exchange_.state() == Exchange::State::complete) context_->complete();
        }
        if (news.wants_input) feeder_ = feed();
        return true;
    }

private:
    void observe(const Channel::News& news) {
        if (!news.context) return;
        context_ = news.context;
        exchange_.set_observer(context_);
    }

    void dispatch(Channel::News& news) {
        feeder_ = {};
        if (!body_) exchange_.unread_body(channel_.take_input());
        exchange_.dispatch(news.dispatch, std::exchange(news.head, {}).value_or(ResponseHead()));
    }

    Task<> report_departure() {
        co_await exchange_.wait_for_departure();
        channel_.set_demand(Channel::Demand::client_left);
        if (is_parked_) exchange_.park();  // Which ends it, with nobody to wait for.
    }

    Task<> feed() {
        try {
            if (!is_parked_) exchange_.await_backend("the app");
            if (body_) {
                const std::string bytes = co_await body_->fetch(body_read_);
                body_read_ += bytes.size();
                channel_.give_input(bytes);
            } else {
                const std::string_view bytes = co_await exchange_.read_body();
                channel_.give_input(bytes);
            }
            if (context_) context_->on_input();
        } catch (...) {
            exchange_.abort(std::current_exception());
        }
    }

    void park(Duration timeout) {
        is_parked_ = true;
        exchange_.park();
        if (channel_.interruption()) return;
        // The loop's clock stands at the start of this event, which may have run the handler.
        const Duration lag = Clock::now() - Loop::current().now();
        alarm_.expire_at(std::min(deadline_after(timeout), never - lag) + lag);
    }

    void on_alarm() {
        if (channel_.interruption()) {
            exchange_.abort(channel_.interruption());
            return;
        }
        // Listeners that hear the timeout have the route's `timeout` to do something about it.
        alarm_.expire_at(deadline_after(exchange_.route().timeout));
        context_->on_timeout();
    }

    Exchange& exchange_;
    Channel& channel_;
    std::shared_ptr<const Body> body_;
    std::uint64_t body_read_ = 0;
    std::shared_ptr<SharedContext> context_;
    bool is_parked_ = false;
    Timer alarm_{[this] { on_alarm(); }};
    std::optional<Task<>> watcher_;
    Task<> feeder_;
};

}  // namespace

Task<> relay(Exchange& exchange, std::weak_ptr<Servlet> servlet, ThreadPool* threads) {
    std::shared_ptr<const Body> body;
    if (exchange.request().has_body && !exchange.route().stream_body) {
        body = co_await exchange.spool_body();
    }
    const auto channel = std::make_shared<Channel>(std::move(servlet), threads,
                                                   exchange.share_request(), std::move(body));
    channel->context = std::static_pointer_cast<SharedContext>(exchange.observer());
    Attendant attendant(exchange, *channel);
    if (threads != nullptr) {
        exchange.await_turn(channel);
        Loop::current().local<Courier>(threads, *threads).submit(channel);
    } else if (channel->take(Loop::current().now())) {
        channel->run();
    }

    for (bool has_more = true; has_more;) {
        while (!channel->has_news()) co_await channel->wait_for_news();
        Channel::News news = channel->take_news();
        attendant.prepare(news);
        if (!news.bytes.empty()) co_await exchange.write(news.bytes);
        if (news.file.file) exchange.send_file(std::move(news.file));
        if (news.failure) exchange.fail(news.failure);
        if (news.ends) exchange.finish();
        has_more = attendant.follow_up(news);
    }
}

}  // namespace foregate
