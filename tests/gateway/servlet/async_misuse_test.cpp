#include <gtest/gtest.h>

#include "gateway/servlets.hpp"

namespace foregate::test {
namespace {

using Misuse = EitherKind;
INSTANTIATE_TEST_SUITE_P(Kinds, Misuse, both_kinds(), kind_name);

void explode(AsyncContext&) { throw std::runtime_error("thrown on purpose"); }
void ignore(AsyncContext&) {}

TEST_P(Misuse, StartingTwiceThrowsAndLeavesTheFirstOpen) {
    serve_calls([this](Call& call) {
        EXPECT_THROW(call.start_async(-1s), std::invalid_argument);
        start(call).write(message_of<std::logic_error>([&] { call.start_async(); }));
        context->complete();
    });
    EXPECT_EQ(begin(get_root).read_response().body,
              "start_async has already been called for this request");
}

TEST_P(Misuse, AfterTheFirstByteNeitherTheHeadNorTheRouteCanChange) {
    serve_calls([this](Call& call) {
        call.write("");
        EXPECT_THROW(call.respond(ResponseHead(404)), std::logic_error);
        start(call);
    });
    Client client = parked();
    EXPECT_THROW(context->respond(ResponseHead(404)), std::logic_error);
    EXPECT_THROW(context->dispatch("/"), std::logic_error);
    context->complete();
    EXPECT_EQ(client.read_response().status, 200U);
}

TEST_P(Misuse, BadArgumentsLeaveItOpen) {
    serve_calls([this](Call& call) { start(call); });
    Client client = parked();
    EXPECT_THROW(context->dispatch("relative"), std::invalid_argument);
    EXPECT_THROW(context->fail(nullptr), std::invalid_argument);
    context->set_write_listener(ignore);
    EXPECT_THROW(context->set_write_listener(ignore), std::logic_error);
    context->set_read_listener({});
    EXPECT_THROW(context->set_read_listener({}), std::logic_error);
    context->write("open");
    context->complete();
    EXPECT_EQ(client.read_response().body, "open");
}

TEST_P(Misuse, AfterTheEndOutputThrowsAndEndingsDoNothing) {
    serve_calls([this](Call& call) { start(call); });
    Client client = parked();
    context->complete();
    context->fail(std::make_exception_ptr(HttpError(502)));
    EXPECT_EQ(client.read_response().status, 200U);
    journal.await("complete");
    EXPECT_EQ(message_of<RequestOver>([&] { context->write("late"); }),
              "cannot write: the request has ended");
    EXPECT_THROW(context->dispatch("/"), RequestOver);
    EXPECT_THROW(context->respond({}), RequestOver);
    EXPECT_FALSE(context->is_ready());
    context->complete();
    context->set_write_listener([this](AsyncContext&) { journal.note("possible"); });
    EXPECT_EQ(heard(), "complete");
}

TEST_P(Misuse, WritingWhileNotReadyThrows) {
    serve_calls([this](Call& call) {
        AsyncContext& own = start(call);
        own.set_write_listener([](AsyncContext& same) { same.complete(); });
        while (own.is_ready()) own.write("0123456789abcdef");
        journal.note(message_of<std::logic_error>([&] { own.write("more"); }));
    });
    EXPECT_FALSE(contains(begin(get_root).read_response().body, "more"));
    EXPECT_EQ(heard(),
              "cannot write while is_ready() is false; wait for on_write_possible, complete");
}

TEST_P(Misuse, ReadingWhileNotReadyThrows) {
    route.stream_body = true;
    serve_calls([this](Call& call) { start(call).set_read_listener({}); });
    const Client client = parked(upload_head(4));
    EXPECT_EQ(message_of<std::logic_error>([&] { context->input().read(); }),
              "cannot read while input.is_ready() is false; wait for on_data_available");
}

TEST_P(Misuse, AListenerThatThrowsIsLoggedAndTheOthersRun) {
    serve_calls([this](Call& call) {
        AsyncContext& own = start(call, moment);
        own.add_listener({.on_timeout = explode, .on_complete = explode});
        own.add_listener({.on_timeout = [](AsyncContext& same) { same.complete(); },
                          .on_complete = [this](AsyncContext&) { journal.note("last"); }});
    });
    EXPECT_EQ(begin(get_root).read_response().status, 200U);
    EXPECT_EQ(heard(), "timeout, complete, last");
    logged.await("GET /: a listener failed: thrown on purpose");
}

TEST_P(Misuse, AReadListenerThatThrowsFailsTheRequest) {
    serve_calls(
        [this](Call& call) { start(call).set_read_listener({.on_data_available = explode}); });
    EXPECT_EQ(begin(upload_head(1) + "a").read_response().status, 500U);
    EXPECT_EQ(heard(), "error 500, complete");
    logged.await("thrown on purpose");
}

TEST_P(Misuse, AWriteListenerThatThrowsFailsTheRequest) {
    serve_calls([this](Call& call) { start(call).set_write_listener(explode); });
    EXPECT_EQ(begin(get_root).read_response().status, 500U);
    EXPECT_EQ(heard(), "error 500, complete");
}

TEST_P(Misuse, OnErrorCannotMendTheResponse) {
    serve_calls([this](Call& call) {
        start(call).add_listener({.on_error = [this](AsyncContext& own) {
            own.complete();
            journal.note(message_of<RequestOver>([&] { own.write("mended"); }));
        }});
        context->post(explode);
    });
    EXPECT_EQ(begin(get_root).read_response().status, 500U);
    EXPECT_EQ(heard(), "error 500, cannot write: the request has ended, complete");
}

TEST_P(Misuse, AListenerThatIsAddedLateHearsTheEndOnce) {
    serve_calls([this](Call& call) { start(call); });
    parked().reset();
    journal.await("complete");
    context->add_listener({.on_error = [this](AsyncContext&) { journal.note("late error"); },
                           .on_complete = [this](AsyncContext&) { journal.note("late end"); }});
    EXPECT_EQ(heard(), "error left, complete, late error, late end");
}

TEST_P(Misuse, ListenersThatHoldTheirOwnContextDoNotLeakIt) {
    serve_calls([this](Call& call) {
        start(call);
        const auto holder = [held = context](AsyncContext&) {};
        context->add_listener({.on_timeout = holder});
        context->set_write_listener(holder);
        context->set_read_listener({.on_data_available = holder});
    });
    parked().reset();
    EXPECT_EQ(heard(), "error left, complete");
}

class OnALoop : public ServletTest {
protected:
    OnALoop() : ServletTest(Kind::callback) {}
};

TEST_F(OnALoop, AReadThatWouldWaitThrows) {
    route.stream_body = true;
    serve_calls([](Call& call) { call.write(message_of<std::logic_error>([&] { call.read(); })); });
    EXPECT_EQ(begin(upload_head(4)).read_response().body,
              "a read would block an event loop; use a read listener");
}

TEST_F(OnALoop, AWriteThatWouldWaitFailsTheRequest) {
    serve_calls([this](Call& call) {
        start(call).post([](AsyncContext& own) {
            const std::string piece(flood, 'x');
            for (;;) own.write(piece);
        });
    });
    const Client client = begin(get_root);
    EXPECT_EQ(heard(), "error 500, complete");
    logged.await("use a write listener");
}

}  // namespace
}  // namespace foregate::test
