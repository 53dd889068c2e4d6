// The loop's side of a WSGI request. Nothing that runs on a loop here touches Python.
#include "foregate/adapters/wsgi/handler.hpp"

#include "foregate/adapters/wsgi/application.hpp"
#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/io/at_exit.hpp"

namespace foregate::wsgi {
namespace {

constexpr Duration mailbox_interval = 1ms;

/// One loop's link to the threads. It hands over all that one poll brought, with one wake-up.
class Courier {
public:
    explicit Courier(ThreadPool& threads)
        : threads_(threads),
          mailbox_(std::make_shared<Mailbox>(
              [this, loop = Loop::current().remote()] { loop.post([this] { on_wake(); }); })),
          sender_(send_batches()) {
        threads.add_mailbox(mailbox_);
    }
    Courier(const Courier&) = delete;
    Courier& operator=(const Courier&) = delete;
    ~Courier() { mailbox_->collect(); }  // The calls in it own it.

    [[nodiscard]] const std::shared_ptr<Mailbox>& mailbox() const { return mailbox_; }

    void submit(std::shared_ptr<Call> call) {
        batch_.push_back(std::move(call));
        batch_begun_.notify();
    }

private:
    Task<> send_batches() {
        for (;;) {
            while (batch_.empty()) co_await batch_begun_.wait();
            co_await Loop::current().yield();
            watch();
            threads_.submit(batch_);
        }
    }

    void watch() {
        if (tick_.running()) return;
        mailbox_->set_watched(true);
        tick_.expire_at(deadline_after(mailbox_interval));
    }

    void on_wake() {
        mailbox_->collect();
        watch();
    }

    void on_tick() {
        mailbox_->set_watched(false);
        if (mailbox_->collect()) watch();
    }

    ThreadPool& threads_;
    std::shared_ptr<Mailbox> mailbox_;
    std::vector<std::shared_ptr<Call>> batch_;
    Condition batch_begun_;
    Timer tick_{[this] { on_tick(); }};
    Task<> sender_;
};

void abandon(Call& call) {
    if (call.withdraw()) {
        call.request.reset();
        call.body.reset();
    }
    call.set_demand(Call::Demand::abandoned);
}

Task<> report_departure(Exchange& exchange, Call& call) {
    co_await exchange.wait_for_departure();
    call.set_demand(Call::Demand::client_left);
}

class WsgiHandler final : public Handler {
public:
    WsgiHandler(py::function load, std::shared_ptr<ThreadPool> threads)
        : load_(std::move(load)), threads_(std::move(threads)) {}

    void prepare(const Preparation& preparation) override { settings_ = &preparation.settings; }

    void start() override {
        const py::gil_scoped_acquire gil;
        application_ = std::make_shared<Application>(load_(), *settings_);
    }

    Task<> handle(Exchange& exchange) override {
        std::shared_ptr<const Body> body;
        if (exchange.request().has_body && !exchange.route().stream_body) {
            body = co_await exchange.spool_body();
        }
        auto& courier = Loop::current().local<Courier>(threads_.get(), *threads_);
        const auto call = std::make_shared<Call>(application_, exchange.share_request(),
                                                 std::move(body), courier.mailbox());
        const AtExit if_ended_first([&] {
            if (call->demand() != Call::Demand::abandoned) abandon(*call);
        });
        exchange.await_turn(call);
        courier.submit(call);

        for (std::optional<Task<>> watcher;;) {
            while (!call->has_news()) co_await call->wait_for_news();
            Call::News news = call->take_news();
            if (news.head) exchange.respond(std::move(*news.head));
            if (!news.bytes.empty()) co_await exchange.write(news.bytes);
            if (news.file.file) exchange.send_file(std::move(news.file));
            if (news.ending == Call::Ending::whole) exchange.finish();
            if (news.ending == Call::Ending::failed) exchange.fail(HttpError(500));
            if (news.thread_is_done) break;

            if (!watcher) watcher = report_departure(exchange, *call);
            if (!exchange.wants_output()) call->set_demand(Call::Demand::sated);
            if (news.wants_input) {
                exchange.await_backend("the app");
                const std::string_view bytes = co_await exchange.read_body();
                call->give_input(bytes);
            }
        }
    }

private:
    py::function load_;
    std::shared_ptr<ThreadPool> threads_;
    const ServerSettings* settings_ = nullptr;
    std::shared_ptr<Application> application_;
};

}  // namespace

std::shared_ptr<Handler> make_handler(py::function load, std::shared_ptr<ThreadPool> threads) {
    return std::make_shared<WsgiHandler>(std::move(load), std::move(threads));
}

}  // namespace foregate::wsgi
