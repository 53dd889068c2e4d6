// Random calls from several threads, against clients that behave at random. The seed fixes what is
// called, though not how the threads interleave.
#include <gtest/gtest.h>

#include <random>

#include "gateway/servlets.hpp"

namespace foregate::test {
namespace {

constexpr unsigned clients = 4;
constexpr unsigned requests_each = 40;
constexpr unsigned meddlers = 3;

/// What became of one context.
struct Record {
    std::weak_ptr<AsyncContext> context;
    std::atomic<unsigned> errors = 0;
    std::atomic<unsigned> completions = 0;
    std::atomic<unsigned> listening = 0;
};

void drain_input(AsyncContext& context) {
    while (context.input().is_ready()) context.input().read(1000);
}

void call_at_random(AsyncContext& context, std::minstd_rand& random) {
    static constexpr std::array targets{"/callback", "/blocking", "/coroutine", "/missing"};
    const auto again = [seed = random()](AsyncContext& same) {
        std::minstd_rand own(seed);
        call_at_random(same, own);
    };
    try {
        switch (random() % 14) {
        case 0: context.complete(); break;
        case 1: context.fail(std::make_exception_ptr(HttpError(409))); break;
        case 2:
        case 3: context.dispatch(targets.at(random() % targets.size())); break;
        case 4: context.write("a few bytes"); break;
        case 5: context.write(std::string(random() % (2 * spool_memory), 'x')); break;
        case 6: context.respond(ResponseHead(random() % 2 == 0 ? 201 : 204)); break;
        case 7: context.add_listener({again, again, again}); break;
        case 8: context.post(again); break;
        case 9: context.set_write_listener(again); break;
        case 10: context.set_read_listener({drain_input, again}); break;
        case 11: context.is_ready(); break;
        case 12: context.input().is_finished(); break;
        default: context.input().is_ready(); break;
        }
    } catch (const RequestOver&) {       // NOLINT(bugprone-empty-catch): too late is allowed,
    } catch (const std::logic_error&) {  // NOLINT(bugprone-empty-catch): and so is misuse.
    }
}

/// Its parameter is the seed.
class AsyncStress : public ServerTest, public testing::WithParamInterface<unsigned> {
protected:
    AsyncStress() : ServerTest(2) { settings.threads = 3; }
    void TearDown() override { server.reset(); }

    void handle(Call& call) {
        std::minstd_rand random(GetParam() + (1000 * ++calls_));
        const bool is_new = !call.context();
        if (random() % 8 == 0) call.write("first");
        const Context context = call.start_async(1ms * (1 + (random() % 20)));
        if (is_new) follow(context);
        while (random() % 2 == 0) call_at_random(*context, random);
        if (random() % 16 == 0) throw HttpError(410);
    }

    void meddle(const std::stop_token& stop, unsigned seed) {
        for (std::minstd_rand random(seed); !stop.stop_requested();) {
            if (const Context context = recent(random() % clients))
                call_at_random(*context, random);
            std::this_thread::sleep_for(1us * (random() % 500));
        }
    }

    void visit(std::minstd_rand& random) const {
        const std::string body(random() % 3 == 0 ? random() % 50000 : 0, 'b');
        const std::string request =
            head_of(random() % 2 == 0 ? "POST /callback" : "POST /blocking",
                    ascii::concat("Content-Length: ", body.size(), "\r\n")) +
            body;
        const auto behaviour = random() % 6;
        Client client = begin(request.substr(0, request.size() - (behaviour == 0 ? 1 : 0)));
        if (behaviour <= 2) std::this_thread::sleep_for(1us * (random() % 3000));
        if (behaviour <= 1) {
            client.reset();
        } else if (behaviour == 2) {
            client.half_close();
            client.is_closed();
        } else if (const Response head = client.read_head(); head.status != 204) {
            client.read_body(head);
        }
    }

    std::mutex mutex;
    std::vector<std::shared_ptr<Record>> records;

private:
    void follow(const Context& context) {
        const auto record = std::make_shared<Record>();
        record->context = context;
        const auto counter = [record](std::atomic<unsigned> Record::* count) {
            return [record, count](AsyncContext&) {
                EXPECT_EQ(++record->listening, 1U) << "two listeners ran at once";
                EXPECT_EQ(record->completions, 0U) << "something followed on_complete";
                ++(*record.*count);
                --record->listening;
            };
        };
        context->add_listener(
            {.on_error = counter(&Record::errors), .on_complete = counter(&Record::completions)});
        const std::scoped_lock lock(mutex);
        records.push_back(record);
    }

    Context recent(std::size_t age) {
        const std::scoped_lock lock(mutex);
        return age < records.size() ? records[records.size() - 1 - age]->context.lock() : nullptr;
    }

    std::atomic<unsigned> calls_ = 0;
};
INSTANTIATE_TEST_SUITE_P(Seeds, AsyncStress, testing::Range(1U, 7U));

TEST_P(AsyncStress, EveryContextEndsOnceAndIsFreed) {
    const Function function = [this](Call& call) { handle(call); };
    const bool streams = GetParam() % 2 == 0;
    serve({{RouteSettings{.path = "/callback", .stream_body = streams}, callback_handler(function)},
           {RouteSettings{.path = "/blocking", .stream_body = streams}, blocking_handler(function)},
           {"/coroutine", coroutine_handler(echo)}});
    {
        std::vector<std::jthread> meddling;
        std::vector<std::jthread> visiting;
        meddling.reserve(meddlers);
        visiting.reserve(clients);
        for (unsigned i = 0; i < meddlers; ++i) {
            meddling.emplace_back(
                [this, i](const std::stop_token& stop) { meddle(stop, (100 * GetParam()) + i); });
        }
        for (unsigned i = 0; i < clients; ++i) {
            visiting.emplace_back([this, i] {
                std::minstd_rand random((10000 * GetParam()) + i);
                for (unsigned n = 0; n < requests_each; ++n) EXPECT_NO_THROW(visit(random));
            });
        }
        visiting.clear();
        server->stop();
    }

    const std::scoped_lock lock(mutex);
    EXPECT_GT(records.size(), clients * requests_each / 3);
    for (const auto& record : records) {
        ASSERT_TRUE(eventually([&] { return record->context.expired(); }));
        EXPECT_EQ(record->completions, 1U);
        EXPECT_LE(record->errors, 1U);
    }
}

}  // namespace
}  // namespace foregate::test
