// Threads for work that blocks, started on demand.
//
// A thread runs jobs for as long as any are queued. While one is, one more thread, the seeker, is
// on its way, and so takes over the moment that a job blocks. The others sleep. A runtime with a
// lock of its own, as Python has, takes it once for each such turn, and its seeker waits there.
#pragma once

#include <semaphore.h>

#include <condition_variable>
#include <deque>
#include <list>
#include <stop_token>
#include <vector>

#include "foregate/gateway/io/executor.hpp"
#include "foregate/gateway/io/ticket.hpp"

namespace foregate {

/// Work that does not run if it is withdrawn first.
class Job : public Ticket {
public:
    virtual ~Job() = default;
    virtual void run() = 0;
};

/// Make it with std::make_shared: its threads keep it alive until shut_down().
class ThreadPool : public Executor {
public:
    /// It starts up to `most` threads. With 0 it has only the one that is lent to it.
    ThreadPool(unsigned most, const char* thread_name) : most_(most), thread_name_(thread_name) {}

    /// Queues `jobs`, and leaves it empty.
    void submit(std::vector<std::shared_ptr<Job>>& jobs);
    /// Queues a chore.
    bool execute(std::function<void()> work) override;
    /// Has each thread call `action` when it runs out of work.
    void when_idle(std::function<void()> action);

    /// Serves on this thread until `stop` is requested and the queue is empty.
    void lend_thread(const std::stop_token& stop);
    /// Whether it started the thread that asks.
    [[nodiscard]] bool owns_this_thread() const;
    /// Waits a moment for the chores to be done.
    void finish_chores();
    /// Ends the threads once the queue is empty. It waits a moment, and then leaves those that are
    /// stuck.
    void shut_down();

protected:
    /// These run the whole life of a thread that it starts, and one turn of any thread.
    virtual void run_thread(const std::function<void()>& life) { life(); }
    virtual void run_turn(const std::function<void()>& turn) { turn(); }
    /// A signal has woken a sleeping thread.
    virtual void on_signal() {}

private:
    using Lock = std::unique_lock<std::mutex>;
    class Chore;

    /// Where a thread sleeps. Unlike a condition variable, a semaphore lets signals wake it.
    class Seat {
    public:
        Seat() { ::sem_init(&summons_, 0, 0); }
        Seat(const Seat&) = delete;
        Seat& operator=(const Seat&) = delete;
        ~Seat() { ::sem_destroy(&summons_); }

        void wake() { ::sem_post(&summons_); }
        /// False if a signal came first.
        bool sleep() { return ::sem_wait(&summons_) == 0; }

    private:
        sem_t summons_{};
    };

    void summon(Lock& lock);
    void start_thread();
    void serve(Seat& seat);
    void run_jobs(Seat& seat);
    void stop();

    const unsigned most_;
    const char* thread_name_;
    std::mutex mutex_;
    std::deque<std::shared_ptr<Job>> queue_;
    std::vector<std::function<void()>> idle_actions_;
    std::list<Seat> seats_;
    std::vector<Seat*> asleep_;  // The last to fall asleep wakes first, so few threads are used.
    unsigned seekers_ = 0;
    unsigned own_threads_ = 0;
    std::size_t chores_ = 0;
    bool stopping_ = false;
    std::condition_variable wound_down_;  // A thread has ended, or the last chore.
};

}  // namespace foregate
