#include <gtest/gtest.h>

#include "gateway/servlets.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

class AsyncIo : public EitherKind {
protected:
    void start_echo(Call& call) {
        const auto pump = [this](AsyncContext& own) {
            while (own.is_ready() && own.input().is_ready()) {
                const std::string bytes = own.input().read();
                echoed += bytes.size();
                own.write(bytes);
            }
            if (!own.is_ready()) cues.note("stalled");
        };
        AsyncContext& started = start(call);
        started.set_write_listener(pump);
        started.set_read_listener({.on_data_available = pump,
                                   .on_all_data_read = [](AsyncContext& own) { own.complete(); }});
    }

    void expect_bounded_echo() {
        serve_calls([this](Call& call) { start_echo(call); });
        const std::string body = patterned(2 * flood);
        Client client = begin(upload_head(body.size()));
        const std::jthread sender([&] { client.send(body); });
        cues.await("stalled");
        for (std::size_t before = 0; std::exchange(before, echoed) != echoed;) {
            std::this_thread::sleep_for(moment);  // Nothing announces that it goes no further.
        }
        EXPECT_LT(echoed, flood);
        EXPECT_TRUE(client.read_response().body == body);
        EXPECT_EQ(heard(), "complete");
    }

    /// Notes each piece as a cue, and the end in the journal.
    void start_reading(Call& call) {
        start(call).set_read_listener({
            .on_data_available =
                [this](AsyncContext& own) {
                    while (own.input().is_ready()) cues.note("read " + own.input().read());
                },
            .on_all_data_read =
                [this](AsyncContext& own) {
                    journal.note("all read");
                    own.complete();
                },
        });
    }

    /// Returns once every call that was queued for a listener has been made.
    void settle() {
        const std::string cue = ascii::concat("settled ", ++settled, ".");
        context->post([this, cue](AsyncContext&) { cues.note(cue); });
        cues.await(cue);
    }

    std::atomic<std::size_t> echoed = 0;
    unsigned settled = 0;
};
INSTANTIATE_TEST_SUITE_P(Kinds, AsyncIo, both_kinds(), kind_name);

TEST_P(AsyncIo, AnEchoOfASpooledBodyGoesAtItsClientsPace) { expect_bounded_echo(); }

TEST_P(AsyncIo, AnEchoOfAStreamedBodyGoesAtItsClientsPace) {
    route.stream_body = true;
    expect_bounded_echo();
}

TEST_P(AsyncIo, AWriteListenerIsCalledOnceUnpromptedAndThenOnlyAfterARefusal) {
    serve_calls([this](Call& call) {
        start(call).set_write_listener([this](AsyncContext&) { journal.note("possible"); });
    });
    Client client = parked();
    journal.await("possible");
    context->write("a");
    client.read_head();
    EXPECT_EQ(client.read_chunks(1), "a");
    settle();
    EXPECT_EQ(journal.text(), "possible");

    context->post([](AsyncContext& own) {
        while (own.is_ready()) own.write(std::string(spool_memory, 'b'));
    });
    client.read_chunks(spool_memory);
    journal.await("possible, possible");
    context->complete();
    EXPECT_EQ(heard(), "possible, possible, complete");
}

TEST_P(AsyncIo, AReadListenerIsCalledAgainOnlyAfterARefusal) {
    route.stream_body = true;
    serve_calls([this](Call& call) {
        start(call).set_read_listener({
            .on_data_available = [this](AsyncContext&) { journal.note("data"); },
            .on_all_data_read = [this](AsyncContext&) { journal.note("all read"); },
        });
    });
    const Client client = parked(upload_head(3));
    AsyncContext::Input& input = context->input();
    client.send("a");
    journal.await("data");
    EXPECT_EQ(input.read(), "a");
    EXPECT_FALSE(input.is_ready());
    client.send("bc");
    journal.await("data, data");
    EXPECT_EQ(input.read(1), "b");
    settle();
    EXPECT_EQ(journal.text(), "data, data");
    EXPECT_FALSE(input.is_finished());
    EXPECT_EQ(input.read(), "c");
    journal.await("all read");
    EXPECT_EQ(input.read(), "");
    context->complete();
    EXPECT_TRUE(input.is_finished());
    EXPECT_EQ(heard(), "data, data, all read, complete");
}

TEST_P(AsyncIo, WithNoBodyOnlyTheEndIsHeard) {
    serve_calls([this](Call& call) { start_reading(call); });
    EXPECT_EQ(begin(get_root).read_response().status, 200U);
    EXPECT_EQ(heard(), "all read, complete");
    EXPECT_FALSE(contains(cues.text(), "read"));
}

TEST_P(AsyncIo, TheListenerGetsWhatTheHandlerLeftOfASpooledBody) {
    serve_calls([this](Call& call) {
        call.write(call.read());
        start_echo(call);
    });
    const std::string body = patterned(spool_memory + 100);
    EXPECT_TRUE(begin(upload_head(body.size()) + body).read_response().body == body);
}

TEST_P(AsyncIo, AnUploadThatIsCutNeverSeemsWhole) {
    route.stream_body = true;
    serve_calls([this](Call& call) { start_reading(call); });
    const Client client = begin(upload_head(10) + "half");
    cues.await("read half");
    client.half_close();
    journal.await("complete");
    EXPECT_FALSE(context->input().is_finished());
    EXPECT_THROW(context->input().read(), RequestOver);
    const std::string events = heard();
    EXPECT_TRUE(events == "error 400, complete" || events == "error left, complete") << events;
}

TEST_P(AsyncIo, AMalformedChunkGoesToOnError) {
    route.stream_body = true;
    serve_calls([this](Call& call) { start_reading(call); });
    Client client = begin(chunked_head + chunk("good"));
    cues.await("read good");
    EXPECT_EQ(client.ask("no size\r\n").status, 400U);
    EXPECT_EQ(heard(), "error 400, complete");
}

TEST_P(AsyncIo, WithoutAListenerAnotherThreadsReadWaitsForData) {
    route.stream_body = true;
    serve_calls([this](Call& call) { start(call); });
    Client client = parked(head_of("POST /", "Content-Length: 4\r\nExpect: 100-continue\r\n"));
    const std::jthread sender([&] {
        EXPECT_EQ(client.read_head().status, 100U);
        client.send("body");
    });
    EXPECT_EQ(context->input().read(), "body");
    EXPECT_EQ(context->input().read(), "");
}

TEST_P(AsyncIo, AWriteThatWaitsPastTheAllowanceIsFreedByAReset) {
    settings.max_spool = 2 * Outbox::allowance;
    serve_calls([this](Call& call) { start(call); });
    Client client = parked();
    {
        const std::jthread writer([this] {
            const std::string piece(spool_memory, 'x');
            EXPECT_THROW(for (;; echoed += piece.size()) context->write(piece), RequestOver);
        });
        EXPECT_TRUE(eventually([this] { return echoed >= Outbox::allowance; }));
        client.reset();
    }
    EXPECT_LT(echoed, Outbox::allowance + flood);
    EXPECT_EQ(heard(), "error left, complete");
}

TEST_P(AsyncIo, WhatAFilterWroteIsNoBacklog) {
    const auto banner = make_filter([this](Exchange& exchange, Handler& next) -> Task<> {
        co_await say(exchange, "banner ");
        co_await gate.pass();
        co_await next.handle(exchange);
    });
    serve({{"/", handler_of(kind, [this](Call& call) { start_echo(call); }), {banner}}});
    Client client = begin(upload_head(4) + "body");
    const Response head = client.read_head();
    EXPECT_EQ(client.read_chunks(7), "banner ");
    gate.open();
    EXPECT_EQ(client.read_body(head).body, "body");
}

class BlockingIo : public ServletTest {
protected:
    BlockingIo() : ServletTest(Kind::blocking) { route.stream_body = true; }
};

TEST_F(BlockingIo, ReadsAndWritesTakeTurnsWithTheClient) {
    serve_calls([](Call& call) {
        for (std::string bytes = call.read(); !bytes.empty(); bytes = call.read())
            call.write(bytes);
    });
    Client client = begin(chunked_head + chunk("one"));
    const Response head = client.read_head();
    EXPECT_EQ(client.read_chunks(3), "one");
    client.send(chunk("two") + chunk(""));
    EXPECT_EQ(client.read_body(head).body, "two");
}

TEST_F(BlockingIo, AReadOfACutUploadThrows) {
    serve_calls(
        [this](Call& call) { journal.note(message_of<RequestOver>([&] { read_all(call); })); });
    Client client = begin(upload_head(10) + "half");
    client.half_close();
    EXPECT_EQ(client.read_response().status, 400U);
    journal.await("cannot read: the request has ended");
}

TEST_F(BlockingIo, ASlowClientHoldsNoThreadWithinTheAllowance) {
    serve_calls([this](Call& call) {
        call.write(patterned(flood));
        journal.note("written");
    });
    Client client = begin(get_root);
    journal.await("written");
    EXPECT_TRUE(client.read_response().body == patterned(flood));
}

TEST_F(BlockingIo, AWriteThrowsOnceTheClientHasLeft) {
    serve_calls([this](Call& call) {
        journal.note(message_of<RequestOver>([&] {
            for (;;) call.write("more");
        }));
    });
    Client client = begin(get_root);
    EXPECT_EQ(client.read_head().status, 200U);
    client.reset();
    journal.await("cannot write: the request has ended");
}

// An echo protocol, from each kind of handler. Its parameter is the path.
class Upgrade : public ServerTest, public testing::WithParamInterface<std::string> {
protected:
    void serve_echoes(const Route::Filters& filters = {}) {
        serve({{"/coroutine", coroutine_handler(from_coroutine), filters},
               {"/blocking", blocking_handler(from_thread), filters},
               {"/callback", callback_handler(from_listener), filters},
               {"/pooled_listener", blocking_handler(from_listener), filters}});
    }

    static std::string request(std::string_view protocol = "echo") {
        return head_of("GET /" + GetParam(),
                       ascii::concat("Connection: Upgrade\r\nUpgrade: ", protocol, "\r\n"));
    }

    static void expect_all_echoed(Client& client, const Response& head, std::string_view bytes) {
        EXPECT_EQ(head.status, 101U);
        EXPECT_EQ(head.header("Connection"), "Upgrade");
        EXPECT_EQ(head.header("Upgrade"), "echo");
        const Response rest = client.read_body(head);
        EXPECT_TRUE(rest.body == ascii::concat(bytes, "bye")) << rest.body.substr(0, 80);
        EXPECT_TRUE(rest.whole);
    }

private:
    static Task<> from_coroutine(Exchange& exchange) {
        exchange.upgrade("echo");
        for (;;) {
            const std::string_view bytes = co_await exchange.read_body();
            if (bytes.empty()) break;
            co_await exchange.write(bytes);
        }
        co_await exchange.write("bye");
    }

    static void from_thread(Call& call) {
        call.upgrade("echo");
        for (std::string bytes = call.read(); !bytes.empty(); bytes = call.read())
            call.write(bytes);
        call.write("bye");
    }

    static void from_listener(Call& call) {
        call.upgrade("echo");
        call.start_async({})->set_read_listener({
            .on_data_available =
                [](AsyncContext& own) {
                    while (own.input().is_ready()) own.write(own.input().read());
                },
            .on_all_data_read =
                [](AsyncContext& own) {
                    own.write("bye");
                    own.complete();
                },
        });
    }
};
INSTANTIATE_TEST_SUITE_P(Kinds, Upgrade,
                         testing::Values("coroutine", "blocking", "callback", "pooled_listener"),
                         [](const auto& test) { return test.param; });

TEST_P(Upgrade, TheConnectionIsRawUntilAHalfClose) {
    serve_echoes();
    Client client = begin(request());
    const Response head = client.read_head();
    const std::string bytes = get_root + patterned(3 * spool_memory);
    client.send(bytes);
    client.half_close();
    expect_all_echoed(client, head, bytes);
}

TEST_P(Upgrade, BytesAndAHalfCloseThatCameBeforeItAreKept) {
    serve_echoes({make_filter([this](Exchange& exchange, Handler& next) -> Task<> {
        co_await gate.pass();
        co_await Loop::current().yield();  // For the connection to see the half-close.
        co_await next.handle(exchange);
    })});
    Client client = begin(request() + "eager");
    client.half_close();
    gate.open();
    expect_all_echoed(client, client.read_head(), "eager");
}

TEST_P(Upgrade, AFilterThatSpoolsTheBodyDoesNotEndTheInput) {
    serve_echoes({make_filter([](Exchange& exchange, Handler& next) -> Task<> {
        co_await exchange.spool_body();
        co_await next.handle(exchange);
    })});
    Client client = begin(request() + "eager");
    const Response head = client.read_head();
    client.half_close();
    expect_all_echoed(client, head, "eager");
}

TEST_P(Upgrade, AClientThatDidNotAskIsRefusedAndMayAskAgain) {
    serve_echoes();
    Client client = connect();
    EXPECT_EQ(client.ask(head_of("GET /" + GetParam())).status, 400U);
    EXPECT_TRUE(contains(client.ask(request("other")).body, "Upgrade: echo"));
    client.send(request());
    EXPECT_EQ(client.read_head().status, 101U);
}

}  // namespace
}  // namespace foregate::test
