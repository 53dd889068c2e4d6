#include "foregate/gateway/io/loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/intrusive/set.hpp>
#include <csignal>

#include "foregate/gateway/io/thread_pool.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate {
namespace asio = boost::asio;
namespace {

struct Context : asio::io_context {
    using io_context::io_context;
    const pid_t process = ::getpid();
};

}  // namespace

struct Loop::State {
    // Other threads only post, so descriptors need no locks.
    std::shared_ptr<asio::io_context> context =
        std::make_shared<Context>(BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO);
    // One Asio timer serves all of ours. It is never put back for a timer that was cancelled:
    // most are, and waking early now and then is cheaper than a system call for each.
    asio::steady_timer alarm{*context};
    Time alarm_time = never;
    boost::intrusive::multiset<Alarm, boost::intrusive::constant_time_size<false>> timers;
    std::shared_ptr<ThreadPool> blocking_pool = std::make_shared<ThreadPool>(4, "foregate-wait");
};

void detail::report_lost_exception(const std::exception_ptr& error) noexcept {
    if (!error) return;
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& failure) {
        log::error("a background task failed: ", failure.what());
    } catch (...) {
        log::error("a background task threw something that is not a std::exception");
    }
}

Time deadline_after(Duration timeout) {
    if (timeout == Duration::zero()) return never;
    const Time now = Loop::current().now();
    return timeout >= never - now ? never : now + timeout;
}

void Alarm::expire_at(Time deadline) {
    cancel();
    deadline_ = deadline;
    if (deadline != never) Loop::current().add_timer(*this);
}

void Loop::Remote::post(std::function<void()> work) const {
    if (const auto context = context_.lock()) {
        // A fork has no loop, but shares its parent's io_uring, which a post would corrupt.
        if (static_cast<const Context&>(*context).process != ::getpid()) return;
        asio::post(*context, [work = std::move(work)] { current().handle_event(work); });
    }
}

Loop::Loop() : state_(std::make_unique<State>()), scratch_(std::size_t{64} << 10) {}
Loop::~Loop() { state_->blocking_pool->shut_down(); }

#ifdef BOOST_ASIO_HAS_IO_URING
std::string_view Loop::backend() { return "io_uring"; }

void Loop::check_backend() {
    io_uring ring{};
    if (const int result = ::io_uring_queue_init(1, &ring, 0); result < 0) {
        throw std::runtime_error(ascii::concat(
            "this build waits on io_uring, which the kernel refuses (",
            std::generic_category().message(-result),
            "); allow it in the seccomp profile and set kernel.io_uring_disabled=0, or build "
            "without FOREGATE_IO_URING"));
    }
    ::io_uring_queue_exit(&ring);
}
#else
std::string_view Loop::backend() { return "epoll"; }
void Loop::check_backend() {}
#endif

void Loop::run() {
    // A write to a closed pipe or socket is an error code here, whatever the host program wants.
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

    running = this;
    const auto work = asio::make_work_guard(context());
    context().run();
    // What is destroyed may call listeners, which may leave more behind.
    while (!adopted_.empty() || !locals_.empty()) {
        cancel_tasks();
        const auto destroyed = std::exchange(locals_, {});
    }
    running = nullptr;
}

void Loop::cancel_tasks() {
    while (!adopted_.empty()) {
        Task<>::Handle::from_promise(static_cast<Task<>::promise_type&>(adopted_.back())).destroy();
    }
}

void Loop::stop() { state_->context->stop(); }

void Loop::release_hold() {
    if (--holds_ == 0) stop();
}

void Loop::adopt(Task<> task) {
    const Task<>::Handle handle = task.release();
    if (handle.done()) {
        detail::report_lost_exception(handle.promise().error);
        handle.destroy();
    } else {
        adopted_.push_back(handle.promise());
    }
}

Condition::Wait Loop::yield() {
    if (!std::exchange(yield_posted_, true)) {
        asio::post(context(), [this] {
            yield_posted_ = false;
            handle_event([this] { yielded_.notify(); });
        });
    }
    return yielded_.wait();
}

Task<> Loop::run_blocking(std::function<void()> work) {
    struct Progress {
        Condition finished;
        std::exception_ptr error;
    };
    const auto progress = std::make_shared<Progress>();
    run_aside([work = std::move(work), loop = remote(), waiting = std::weak_ptr(progress)] {
        std::exception_ptr error;
        try {
            work();
        } catch (...) {
            error = std::current_exception();
        }
        loop.post([waiting, error] {
            if (const auto awaited = waiting.lock()) {
                awaited->error = error;
                awaited->finished.notify();
            }
        });
    });
    co_await progress->finished.wait();
    if (progress->error) std::rethrow_exception(progress->error);
}

void Loop::run_aside(std::function<void()> work) {
    state_->blocking_pool->execute(std::move(work));
}

Loop::Remote Loop::remote() const {
    Remote remote;
    remote.context_ = state_->context;
    return remote;
}

asio::io_context& Loop::context() const { return *state_->context; }

void Loop::resume_ready_tasks() {
    while (!ready_.empty()) {
        const std::coroutine_handle<> task = ready_.front().task;
        set_activity(ready_.front().activity);
        ready_.pop_front();
        task.resume();
    }
    set_activity(nullptr);
}

void Loop::add_timer(Alarm& timer) {
    state_->timers.insert(state_->timers.end(), timer);
    wake_at(timer.deadline_);
}

void Loop::wake_at(Time deadline) {
    if (deadline >= state_->alarm_time) return;
    state_->alarm_time = deadline;
    state_->alarm.expires_at(deadline);
    state_->alarm.async_wait([this](const boost::system::error_code& cancelled) {
        if (!cancelled) handle_event([this] { expire_timers(); });
    });
}

void Loop::expire_timers() {
    auto& timers = state_->timers;
    while (!timers.empty() && timers.begin()->deadline_ <= now_) {
        Alarm& timer = *timers.begin();
        timer.cancel();
        timer.on_expiry();
    }
    state_->alarm_time = never;
    if (!timers.empty()) wake_at(timers.begin()->deadline_);
}

}  // namespace foregate
