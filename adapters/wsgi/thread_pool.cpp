#include "foregate/adapters/wsgi/thread_pool.hpp"

#include <thread>

#include "foregate/adapters/wsgi/application.hpp"
#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/gateway/process/signals.hpp"

namespace foregate::wsgi {
namespace {

using namespace std::chrono_literals;

// After 5 ms Python takes the GIL away in the middle of a view. Handing it over between two
// requests before that keeps each view whole, and the number of threads low.
constexpr Duration longest_turn = 2500us;

thread_local const ThreadPool* owner = nullptr;

}  // namespace

void ThreadPool::add_mailbox(std::shared_ptr<Mailbox> mailbox) {
    const Lock lock(mutex_);
    mailboxes_.push_back(std::move(mailbox));
}

void ThreadPool::submit(std::vector<std::shared_ptr<Call>>& calls) {
    Lock lock(mutex_);
    // With every thread stuck, nobody else would take the refused ones away.
    while (!queue_.empty() && queue_.front()->is_withdrawn()) queue_.pop_front();
    std::ranges::move(calls, std::back_inserter(queue_));
    Seat* seeker = summon();
    lock.unlock();
    if (seeker != nullptr) seeker->wake();
    calls.clear();
}

// Sees that queued calls have a seeker. The caller wakes the seat, once it has unlocked.
ThreadPool::Seat* ThreadPool::summon() {
    if (queue_.empty() || seekers_ > 0) return nullptr;
    if (asleep_.empty()) {
        if (own_threads_ < most_ && !stopping_) start_thread();
        return nullptr;
    }
    Seat* seat = asleep_.back();
    asleep_.pop_back();
    ++seekers_;
    return seat;
}

void ThreadPool::start_thread() {
    try {
        std::thread([pool = shared_from_this(), &seat = seats_.emplace_back()] {
            owner = pool.get();
            unblock_signals();  // Subprocesses would inherit the loop's mask.
            ::pthread_setname_np(::pthread_self(), "foregate-app");
            {
                // One thread state for the thread's life, which keeps its thread-locals.
                const WithGil thread_state;
                const WithoutGil release;
                pool->serve(seat);
            }
            const Lock lock(pool->mutex_);
            --pool->own_threads_;
            pool->thread_ended_.notify_all();
        }).detach();
        ++own_threads_;
        ++seekers_;
    } catch (const std::system_error& error) {
        seats_.pop_back();
        static log::Throttle throttle;
        if (throttle.allows()) log::error("cannot start a Python thread: ", error.what());
    }
}

void ThreadPool::lend_thread(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { this->stop(); });
    Lock lock(mutex_);
    Seat& seat = seats_.emplace_back();
    ++seekers_;
    lock.unlock();
    serve(seat);
}

bool ThreadPool::owns_this_thread() const { return owner == this; }

void ThreadPool::serve(Seat& seat) {
    std::vector<std::shared_ptr<Mailbox>> mailboxes;
    for (Lock lock(mutex_); !stopping_;) {
        if (mailboxes.size() != mailboxes_.size()) mailboxes = mailboxes_;
        lock.unlock();
        run_calls(seat);
        for (const auto& mailbox : mailboxes) mailbox->flush();
        while (!seat.sleep()) run_signal_handlers();
        lock.lock();
    }
}

void ThreadPool::run_calls(Seat& seat) {
    const WithGil gil;
    const Time turn_ends = Clock::now() + longest_turn;
    Lock lock(mutex_);
    --seekers_;
    for (Time now = Clock::now(); !queue_.empty() && (now < turn_ends || seekers_ == 0);
         now = Clock::now()) {
        std::shared_ptr<Call> call = std::move(queue_.front());
        queue_.pop_front();
        Seat* seeker = summon();
        lock.unlock();
        if (seeker != nullptr) seeker->wake();
        if (call->take(now)) Application::answer(std::move(call));
        lock.lock();
    }
    asleep_.push_back(&seat);
}

void ThreadPool::stop() {
    const Lock lock(mutex_);
    stopping_ = true;
    queue_.clear();
    for (Seat& seat : seats_) seat.wake();
}

void ThreadPool::shut_down() {
    stop();
    Lock lock(mutex_);
    thread_ended_.wait_for(lock, 1s, [this] { return own_threads_ == 0; });
}

}  // namespace foregate::wsgi
