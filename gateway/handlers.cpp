#include "foregate/gateway/handlers.hpp"

#include "foregate/gateway/servlet/channel.hpp"
#include "foregate/gateway/servlet/relay.hpp"

namespace foregate {
namespace {

class CoroutineHandler final : public Handler {
public:
    explicit CoroutineHandler(std::function<Task<>(Exchange&)> function)
        : function_(std::move(function)) {}

    Task<> handle(Exchange& exchange) override {
        exchange.await_backend("the handler");
        return function_(exchange);
    }

private:
    std::function<Task<>(Exchange&)> function_;
};

class FunctionServlet final : public Servlet {
public:
    explicit FunctionServlet(std::function<void(Call&)> function)
        : function_(std::move(function)) {}

    void serve(std::shared_ptr<Channel> channel) override {
        Call call(std::move(channel));
        std::exception_ptr failure;
        try {
            function_(call);
        } catch (const RequestOver&) {  // If it is this request's own, there is nothing to log.
            const bool is_own = call.channel().demand() >= Channel::Demand::client_left;
            failure = is_own ? std::make_exception_ptr(HttpError(500)) : std::current_exception();
        } catch (...) {
            failure = std::current_exception();
        }
        call.finish(failure);
    }

private:
    std::function<void(Call&)> function_;
};

class ServletHandler final : public Handler {
public:
    enum class Place : std::uint8_t { loop, pool };

    ServletHandler(std::function<void(Call&)> function, Place place)
        : servlet_(std::make_shared<FunctionServlet>(std::move(function))), place_(place) {}

    void prepare(const Preparation& preparation) override {
        if (place_ == Place::pool) threads_ = preparation.threads;
    }

    Task<> handle(Exchange& exchange) override {
        if (place_ == Place::pool && !threads_) {
            throw std::logic_error("a blocking handler must be a route's, or be prepared by one");
        }
        return relay(exchange, servlet_, threads_.get());
    }

private:
    std::shared_ptr<Servlet> servlet_;
    Place place_;
    std::shared_ptr<ThreadPool> threads_;
};

class FunctionFilter final : public Filter {
public:
    explicit FunctionFilter(std::function<Task<>(Exchange&, Handler&)> function)
        : function_(std::move(function)) {}

    Task<> filter(Exchange& exchange, Handler& next) override { return function_(exchange, next); }

private:
    std::function<Task<>(Exchange&, Handler&)> function_;
};

}  // namespace

std::shared_ptr<Handler> coroutine_handler(std::function<Task<>(Exchange&)> function) {
    return std::make_shared<CoroutineHandler>(std::move(function));
}

std::shared_ptr<Handler> callback_handler(std::function<void(Call&)> function) {
    return std::make_shared<ServletHandler>(std::move(function), ServletHandler::Place::loop);
}

std::shared_ptr<Handler> blocking_handler(std::function<void(Call&)> function) {
    return std::make_shared<ServletHandler>(std::move(function), ServletHandler::Place::pool);
}

std::shared_ptr<Filter> make_filter(std::function<Task<>(Exchange&, Handler&)> function) {
    return std::make_shared<FunctionFilter>(std::move(function));
}

}  // namespace foregate
