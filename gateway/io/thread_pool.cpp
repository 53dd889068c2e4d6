#include "foregate/gateway/io/thread_pool.hpp"

#include <thread>
#include <utility>

#include "foregate/gateway/log.hpp"

namespace foregate {
namespace {

using namespace std::chrono_literals;

// After 5 ms Python takes its lock away in the middle of a view. Ending a turn between two jobs
// before that keeps each view whole, and the number of threads low.
constexpr Duration longest_turn = 2500us;

thread_local const ThreadPool* owner = nullptr;
thread_local const ThreadPool* in_turn_of = nullptr;

}  // namespace

class ThreadPool::Chore final : public Job {
public:
    Chore(ThreadPool& pool, std::function<void()> work) : pool_(pool), work_(std::move(work)) {}

    void run() override {
        std::exchange(work_, nullptr)();
        const Lock lock(pool_.mutex_);
        if (--pool_.chores_ == 0) pool_.wound_down_.notify_all();
    }

private:
    ThreadPool& pool_;
    std::function<void()> work_;
};

void ThreadPool::submit(std::vector<std::shared_ptr<Job>>& jobs) {
    Lock lock(mutex_);
    // With every thread stuck, nobody else would take the refused ones away.
    while (!queue_.empty() && queue_.front()->is_withdrawn()) queue_.pop_front();
    std::ranges::move(jobs, std::back_inserter(queue_));
    summon(lock);
    jobs.clear();
}

bool ThreadPool::execute(std::function<void()> work) {
    auto chore = std::make_shared<Chore>(*this, std::move(work));
    Lock lock(mutex_);
    // A job that outlasts shut_down() still has its own thread for what it leaves behind.
    if (stopping_ && in_turn_of != this) return false;
    ++chores_;
    queue_.push_back(std::move(chore));
    summon(lock);
    return true;
}

void ThreadPool::when_idle(std::function<void()> action) {
    const Lock lock(mutex_);
    idle_actions_.push_back(std::move(action));
}

// Sees that queued jobs have a seeker, and unlocks.
void ThreadPool::summon(Lock& lock) {
    Seat* seat = nullptr;
    if (!queue_.empty() && seekers_ == 0 && !stopping_) {
        if (!asleep_.empty()) {
            seat = asleep_.back();
            asleep_.pop_back();
            ++seekers_;
        } else if (own_threads_ < most_) {
            start_thread();
        }
    }
    lock.unlock();
    if (seat != nullptr) seat->wake();
}

void ThreadPool::start_thread() {
    try {
        std::thread([this, alive = shared_from_this(), &seat = seats_.emplace_back()] {
            owner = this;
            ::pthread_setname_np(::pthread_self(), thread_name_);
            run_thread([&] { serve(seat); });
            const Lock lock(mutex_);
            --own_threads_;
            wound_down_.notify_all();
        }).detach();
        ++own_threads_;
        ++seekers_;
    } catch (const std::system_error& error) {
        seats_.pop_back();
        static log::Throttle throttle;
        if (throttle.allows()) log::error("cannot start a thread: ", error.what());
    }
}

void ThreadPool::lend_thread(const std::stop_token& stop) {
    Lock lock(mutex_);
    Seat& seat = seats_.emplace_back();
    ++seekers_;
    lock.unlock();
    const std::stop_callback on_stop(stop, [this] { this->stop(); });
    serve(seat);
}

bool ThreadPool::owns_this_thread() const { return owner == this; }

void ThreadPool::serve(Seat& seat) {
    const std::function<void()> turn = [&] { run_jobs(seat); };
    std::vector<std::function<void()>> idle_actions;
    for (Lock lock(mutex_); !stopping_ || !queue_.empty();) {
        if (idle_actions.size() != idle_actions_.size()) idle_actions = idle_actions_;
        const bool is_last_turn = stopping_;
        lock.unlock();
        run_turn(turn);
        if (is_last_turn) return;
        for (const auto& action : idle_actions) action();
        while (!seat.sleep()) on_signal();
        lock.lock();
    }
}

void ThreadPool::run_jobs(Seat& seat) {
    const Time turn_ends = Clock::now() + longest_turn;
    Lock lock(mutex_);
    --seekers_;
    in_turn_of = this;
    for (Time now = Clock::now();
         !queue_.empty() && (now < turn_ends || seekers_ == 0 || stopping_); now = Clock::now()) {
        std::shared_ptr<Job> job = std::move(queue_.front());
        queue_.pop_front();
        summon(lock);
        if (job->take(now)) job->run();
        job.reset();
        lock.lock();
    }
    in_turn_of = nullptr;
    asleep_.push_back(&seat);
}

void ThreadPool::stop() {
    const Lock lock(mutex_);
    stopping_ = true;
    for (Seat& seat : seats_) seat.wake();
}

void ThreadPool::finish_chores() {
    Lock lock(mutex_);
    wound_down_.wait_for(lock, 500ms, [this] { return chores_ == 0; });
}

void ThreadPool::shut_down() {
    finish_chores();
    stop();
    Lock lock(mutex_);
    wound_down_.wait_for(lock, 1s, [this] { return own_threads_ == 0; });
}

}  // namespace foregate
