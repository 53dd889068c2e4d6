#include "foregate/gateway/servlet/async_context.hpp"

#include <gtest/gtest.h>

#include "gateway/servlets.hpp"

namespace foregate::test {
namespace {

enum class Moment : std::uint8_t { in_handler, unanswered, mid_body };
using Cell = std::tuple<Kind, Moment>;

// Each test is one ending, at each moment and for each kind of handler.
class AsyncEnding : public ServletTest, public testing::WithParamInterface<Cell> {
protected:
    AsyncEnding() : ServletTest(std::get<Kind>(GetParam())) {}

    Client reach_moment(Duration timeout = {}) {
        serve({at("/",
                  [this, timeout](Call& call) {
                      start(call, timeout);
                      if (when == Moment::mid_body) call.write("early ");
                      if (when == Moment::in_handler) cues.await("return now");
                  }),
               at("/target", [](Call& call) { call.write("target"); })});
        Client client = begin(get_root);
        cues.await(when == Moment::in_handler ? "started" : "returned");
        if (when == Moment::mid_body) {
            head = client.read_head();
            EXPECT_EQ(client.read_chunks(6), "early ");
        }
        return client;
    }

    void let_return() {
        if (when != Moment::in_handler) return;
        EXPECT_EQ(journal.text(), "") << "a listener ran beside its handler";
        cues.note("return now");
    }

    void expect_rest(Client& client, std::string_view body) {
        const Response response = head ? client.read_body(*head) : client.read_response();
        EXPECT_EQ(response.status, 200U);
        EXPECT_EQ(response.body, body);
        EXPECT_TRUE(response.whole);
        EXPECT_EQ(client.ask(head_of("GET /target")).body, "target");
    }

    void expect_status_or_cut(Client& client, unsigned status) {
        if (head) {
            EXPECT_FALSE(client.read_body(*head).whole);
        } else {
            EXPECT_EQ(client.read_response().status, status);
        }
    }

    /// A blocking handler may outlast its server. A callback holds up the loop that is to end.
    void shut_down(const std::function<void()>& how) {
        if (kind == Kind::callback) let_return();
        how();
        if (kind == Kind::blocking) let_return();
    }

    const Moment when = std::get<Moment>(GetParam());
    std::optional<Response> head;
};

std::string cell_name(const testing::TestParamInfo<Cell>& info) {
    static constexpr std::array names{"BeforeItReturns", "BeforeTheFirstByte", "MidBody"};
    return name_of(std::get<Kind>(info.param)) +
           names.at(static_cast<std::size_t>(std::get<Moment>(info.param)));
}

INSTANTIATE_TEST_SUITE_P(Matrix, AsyncEnding,
                         testing::Combine(both_kinds(),
                                          testing::Values(Moment::in_handler, Moment::unanswered,
                                                          Moment::mid_body)),
                         cell_name);

TEST_P(AsyncEnding, CompleteEndsTheResponseAndKeepsTheConnection) {
    Client client = reach_moment();
    context->write("late");
    context->complete();
    let_return();
    expect_rest(client, "late");
    EXPECT_EQ(heard(), "complete");
}

TEST_P(AsyncEnding, DispatchLetsTheTargetAnswerUnlessAByteHasGone) {
    Client client = reach_moment();
    if (head) {
        EXPECT_EQ(message_of<std::logic_error>([&] { context->dispatch("/target"); }),
                  "cannot dispatch: the response has begun");
        context->complete();
    } else {
        context->dispatch("/target");
    }
    let_return();
    expect_rest(client, head ? "" : "target");
    EXPECT_EQ(heard(), "complete");
}

TEST_P(AsyncEnding, TheTimeoutCountsFromTheReturnAndIsNoError) {
    Time returned = Clock::now();
    Client client = reach_moment(moment);
    if (when == Moment::in_handler) {
        std::this_thread::sleep_for(2 * moment);  // A clock that had begun would run out.
        returned = Clock::now();
    }
    let_return();
    expect_status_or_cut(client, 500);
    EXPECT_GE(Clock::now() - returned, moment);
    EXPECT_EQ(heard(), "timeout, complete");
}

TEST_P(AsyncEnding, AResetIsHeardAsAnError) {
    reach_moment().reset();
    let_return();
    EXPECT_EQ(heard(), "error left, complete");
}

TEST_P(AsyncEnding, AHalfCloseIsHeardAsADisconnect) {
    Client client = reach_moment();
    client.half_close();
    let_return();
    EXPECT_TRUE(client.is_closed());
    EXPECT_EQ(heard(), "error left, complete");
}

TEST_P(AsyncEnding, AFailureGivesItsStatusOrACut) {
    Client client = reach_moment();
    context->fail(std::make_exception_ptr(HttpError(502, "failed on purpose")));
    let_return();
    expect_status_or_cut(client, 502);
    EXPECT_EQ(heard(), "error 502, complete");
}

TEST_P(AsyncEnding, GracefulTimeoutIsA503OrACut) {
    settings.graceful_timeout = moment;
    Client client = reach_moment();
    shut_down([this] { server->stop(); });
    expect_status_or_cut(client, 503);
    EXPECT_EQ(heard(), "error 503, complete");
}

TEST_P(AsyncEnding, DestroyingTheServerCutsItAndLeavesTheContextSafe) {
    Client client = reach_moment();
    shut_down([this] { server.reset(); });
    EXPECT_TRUE(client.is_closed());
    journal.await("complete");
    context->complete();
    EXPECT_THROW(context->write("late"), RequestOver);
    EXPECT_EQ(heard(), "error 503, complete");
}

using Parking = EitherKind;
INSTANTIATE_TEST_SUITE_P(Kinds, Parking, both_kinds(), kind_name);

TEST_P(Parking, PipelinedRequestsWaitTheirTurn) {
    serve({at("/", [this](Call& call) { start(call); }),
           at("/next", [](Call& call) { call.write(call.request().query); })});
    Client client = parked(get_root + head_of("GET /next?2") + head_of("GET /next?3"));
    context->write("1");
    context->complete();
    for (const char* body : {"1", "2", "3"}) EXPECT_EQ(client.read_response().body, body);
}

TEST_P(Parking, AStatusOf300OrMoreEndsItAtOnce) {
    serve_calls([this](Call& call) {
        start(call).write("dropped");
        call.respond(ResponseHead(302, {{"Location", "/login"}}));
        call.write("moved");
    });
    const Response response = begin(get_root).read_response();
    EXPECT_EQ(response.status, 302U);
    EXPECT_EQ(response.body, "moved");
    EXPECT_TRUE(response.whole);
    EXPECT_EQ(heard(), "complete");
}

TEST_P(Parking, AStatusOf300OrMoreOverridesADispatch) {
    serve_calls([this](Call& call) {
        start(call).dispatch("/elsewhere");
        call.write("dropped");
        call.respond(ResponseHead(403));
        call.write("refused");
    });
    const Response response = begin(get_root).read_response();
    EXPECT_EQ(response.status, 403U);
    EXPECT_EQ(response.body, "refused");
}

TEST_P(Parking, HeadEndsItAtOnce) {
    serve({at("/", [this](Call& call) { start(call).write("dropped"); }),
           at("/next", [](Call& call) { call.write("next"); })});
    Client client = begin(head_of("HEAD /"));
    EXPECT_EQ(client.read_head().status, 200U);
    EXPECT_EQ(client.ask(head_of("GET /next")).body, "next");
    EXPECT_EQ(heard(), "complete");
}

TEST_P(Parking, AHandlerThatThrowsEndsItAtOnce) {
    serve_calls([this](Call& call) {
        start(call).complete();
        throw HttpError(403);
    });
    EXPECT_EQ(begin(get_root).read_response().status, 403U);
    EXPECT_EQ(heard(), "error 403, complete");
}

TEST_P(Parking, TheLastByteOfADeclaredLengthEndsIt) {
    serve_calls([this](Call& call) { start(call); });
    Client client = parked();
    context->respond(ResponseHead(201, {{"Content-Length", "4"}}));
    context->write("done");
    const Response response = client.read_response();
    EXPECT_EQ(response.status, 201U);
    EXPECT_EQ(response.body, "done");
    EXPECT_EQ(heard(), "complete");
}

TEST_P(Parking, EarlyWritesFollowTheHandlersOwn) {
    serve_calls([this](Call& call) {
        start(call).write("second");
        call.write("first ");
        context->complete();
    });
    EXPECT_EQ(begin(get_root).read_response().body, "first second");
}

TEST_P(Parking, DroppingTheContextDoesNotEndIt) {
    serve_calls([](Call& call) {
        call.start_async(moment)->add_listener({.on_timeout = [](AsyncContext& own) {
            own.write("nothing new");
            own.complete();
        }});
    });
    EXPECT_EQ(begin(get_root).read_response().body, "nothing new");
}

TEST_P(Parking, ItsOwnTimeoutIsTheOnlyOne) {
    route.timeout = 200ms;
    serve_calls([this](Call& call) { start(call, 2 * route.timeout); });
    EXPECT_EQ(begin(get_root).read_response().status, 500U);
    EXPECT_EQ(heard(), "timeout, complete");
}

TEST_P(Parking, AHandlerThatStartsAfterItsClientHasLeftHearsOfIt) {
    serve_calls([this](Call& call) {
        cues.note("running");
        cues.await("gone");
        start(call);
    });
    Client client = begin(get_root);
    cues.await("running");
    client.reset();
    cues.note("gone");
    EXPECT_EQ(heard(), "error left, complete");
}

TEST_P(Parking, ADrainWaitsForIt) {
    serve_calls([this](Call& call) { start(call); });
    Client idle = connect();
    Client client = parked();
    const std::jthread stopping([this] { server->stop(); });
    EXPECT_TRUE(idle.is_closed());
    context->write("in time");
    context->complete();
    EXPECT_EQ(client.read_response().body, "in time");
    client.reset();
    EXPECT_EQ(heard(), "complete");
}

}  // namespace
}  // namespace foregate::test
