// The Python threads of a worker, which all of its apps share.
//
// A thread keeps the GIL for as long as calls are queued. While any is, one more thread, the
// seeker, waits for the GIL, and so takes over the moment that a view blocks. The others sleep.
#pragma once

#include <semaphore.h>

#include <deque>
#include <list>
#include <stop_token>

#include "foregate/adapters/wsgi/call.hpp"

namespace foregate::wsgi {

/// No method may be called with the GIL held.
class ThreadPool : public std::enable_shared_from_this<ThreadPool> {
public:
    /// It starts up to `most` threads, on demand. With 0 it has only the one that is lent to it.
    explicit ThreadPool(unsigned most) : most_(most) {}

    void add_mailbox(std::shared_ptr<Mailbox> mailbox);
    /// Queues `calls`, and leaves it empty.
    void submit(std::vector<std::shared_ptr<Call>>& calls);
    /// Serves on this thread, which Python knows, until `stop` is requested.
    void lend_thread(const std::stop_token& stop);
    /// Whether it started the thread that asks. This alone may be called with the GIL.
    [[nodiscard]] bool owns_this_thread() const;
    /// Ends the threads. It waits a moment for those that are in a view, and then leaves them.
    void shut_down();

private:
    using Lock = std::unique_lock<std::mutex>;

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

    Seat* summon();
    void start_thread();
    void serve(Seat& seat);
    void run_calls(Seat& seat);
    void stop();

    const unsigned most_;
    std::mutex mutex_;
    std::deque<std::shared_ptr<Call>> queue_;
    std::vector<std::shared_ptr<Mailbox>> mailboxes_;
    std::list<Seat> seats_;
    std::vector<Seat*> asleep_;  // The last to fall asleep wakes first, so few threads are used.
    unsigned seekers_ = 0;
    unsigned own_threads_ = 0;
    bool stopping_ = false;
    std::condition_variable thread_ended_;
};

}  // namespace foregate::wsgi
