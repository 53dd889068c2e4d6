#include "foregate/gateway/servlet/mailbox.hpp"

#include <thread>

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/servlet/channel.hpp"

namespace foregate {

using namespace std::chrono_literals;

/// The loop's side.
class Mailbox::Clerk {
public:
    Clerk() {
        mailbox->wake_ = [this, loop = Loop::current().remote()] {
            loop.post([this] {
                mailbox->collect();
                watch();
            });
        };
    }
    Clerk(const Clerk&) = delete;
    Clerk& operator=(const Clerk&) = delete;
    ~Clerk() { mailbox->close(); }

    void watch() {
        if (tick_.running()) return;
        mailbox->set_watched(true);
        tick_.expire_at(deadline_after(1ms));
    }

    const std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();

private:
    Timer tick_{[this] {
        mailbox->set_watched(false);
        if (mailbox->collect()) watch();
    }};
};

Mailbox::Clerk& Mailbox::clerk() {
    static constexpr char key = 0;
    return Loop::current().local<Clerk>(&key);
}

const std::shared_ptr<Mailbox>& Mailbox::current() { return clerk().mailbox; }
void Mailbox::watch() { clerk().watch(); }

void Mailbox::flush() {
    {
        const std::scoped_lock lock(mutex_);
        if ((channels_.empty() && work_.empty()) || std::exchange(woken_, true)) return;
    }
    wake_();
}

bool Mailbox::execute(std::function<void()> work) {
    {
        const std::scoped_lock lock(mutex_);
        if (closed_) return false;
        work_.push_back(std::move(work));
    }
    flush();
    return true;
}

// Returns whether there was anything.
bool Mailbox::collect() {
    std::vector<std::function<void()>> due;
    {
        const std::scoped_lock lock(mutex_);
        collected_.swap(channels_);
        due.swap(work_);
        woken_ = false;
    }
    for (const std::shared_ptr<Channel>& channel : collected_) channel->announce_news();
    const bool found = !collected_.empty() || !due.empty();
    collected_.clear();
    for (const auto& work : due) work();
    return found;
}

void Mailbox::set_watched(bool watched) {
    const std::scoped_lock lock(mutex_);
    watched_ = watched;
}

// Every channel has been abandoned by now, so none is added.
void Mailbox::close() {
    // After a dispatch, a listener of this loop may be queued behind one that runs on a pool.
    for (const Time limit = Clock::now() + 500ms; promised > 0 && Clock::now() < limit;) {
        if (!collect()) std::this_thread::sleep_for(1ms);
    }
    {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
    }
    collect();
}

}  // namespace foregate
