#include "foregate/gateway/io/thread_pool.hpp"

#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "gateway/journal.hpp"

namespace foregate::test {
namespace {

class NotingJob final : public Job {
public:
    NotingJob(Journal& journal, std::string name) : journal_(journal), name_(std::move(name)) {}
    void run() override { journal_.note(name_); }

private:
    Journal& journal_;
    std::string name_;
};

class Pool : public testing::Test {
protected:
    void make(unsigned most) { pool = std::make_shared<ThreadPool>(most, "test"); }
    void TearDown() override { pool->shut_down(); }

    /// Returns once a thread is busy until `go` is noted.
    void occupy(const std::string& name) {
        pool->execute([this, name] {
            journal.note(name);
            journal.await("go");
        });
        journal.await(name);
    }

    Journal journal;
    std::shared_ptr<ThreadPool> pool;
};

TEST_F(Pool, AJobThatBlocksHoldsUpNoOther) {
    make(3);
    for (const char* name : {"a", "b", "c"}) occupy(name);
    EXPECT_EQ(journal.text(), "a, b, c");
    journal.note("go");
}

TEST_F(Pool, AllWorkRunsOnNoMoreThanItsThreads) {
    make(2);
    std::mutex mutex;
    std::multiset<std::thread::id> runs;
    for (int i = 0; i < 1000; ++i) {
        pool->execute([&] {
            const std::scoped_lock lock(mutex);
            runs.insert(std::this_thread::get_id());
            if (runs.size() == 1000) journal.note("all");
        });
    }
    journal.await("all");
    const std::scoped_lock lock(mutex);
    EXPECT_LE(std::set(runs.begin(), runs.end()).size(), 2U);
}

TEST_F(Pool, JobsRunInOrderUnlessTheyAreWithdrawn) {
    make(1);
    occupy("busy");
    std::vector<std::shared_ptr<Job>> jobs;
    for (const char* name : {"1", "2", "3"}) {
        jobs.push_back(std::make_shared<NotingJob>(journal, name));
    }
    const std::shared_ptr<Job> second = jobs[1];
    pool->submit(jobs);
    EXPECT_TRUE(jobs.empty());
    EXPECT_TRUE(second->withdraw());
    journal.note("go");
    journal.await("3");
    EXPECT_EQ(journal.text(), "busy, go, 1, 3");
}

TEST_F(Pool, AThreadSaysWhenItRunsOutOfWork) {
    make(1);
    pool->when_idle([this] { journal.note("idle"); });
    pool->execute([this] { journal.note(pool->owns_this_thread() ? "own" : "lent"); });
    journal.await("own, idle");
    EXPECT_FALSE(pool->owns_this_thread());
}

TEST_F(Pool, ALentThreadServesUntilItIsStoppedAndTheQueueIsEmpty) {
    make(0);
    const std::stop_source stop;
    pool->execute([&] { stop.request_stop(); });
    pool->execute([this] { journal.note(pool->owns_this_thread() ? "own" : "lent"); });
    pool->lend_thread(stop.get_token());
    EXPECT_EQ(journal.text(), "lent");
}

TEST_F(Pool, ShuttingDownFinishesWhatIsQueuedAndRefusesMore) {
    make(1);
    pool->execute([this] { journal.note("queued"); });
    pool->shut_down();
    EXPECT_FALSE(pool->execute([this] { journal.note("late"); }));
    EXPECT_EQ(journal.text(), "queued");
}

TEST_F(Pool, AJobThatOutlastsTheShutdownCanStillLeaveWork) {
    make(1);
    pool->execute([this] {
        journal.await("go");
        EXPECT_TRUE(pool->execute([this] { journal.note("left behind"); }));
    });
    pool->shut_down();
    journal.note("go");
    journal.await("left behind");
}

}  // namespace
}  // namespace foregate::test
