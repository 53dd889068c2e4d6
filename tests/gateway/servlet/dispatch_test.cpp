#include <gtest/gtest.h>

#include "gateway/servlets.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

ResponseHead summary_of(const Request& request) {
    const std::string seen = ascii::concat(request.method, " ", request.target, " ",
                                           request.header("X-Token").value_or("none"), " ",
                                           request.content_length.value_or(0));
    return ResponseHead(200, {{"X-Seen", seen}, {"Set-Cookie", "late=1"}});
}

Task<> mirror_coroutine(Exchange& exchange) {
    const ResponseHead head = summary_of(exchange.request());
    std::string body;
    for (bool more = true; more;) {
        const std::string_view bytes = co_await exchange.read_body();
        body += bytes;
        more = !bytes.empty();
    }
    exchange.respond(head);
    co_await exchange.write(body);
}

void mirror_call(Call& call) {
    call.respond(summary_of(call.request()));
    call.write(read_all(call));
}

class Dispatch : public EitherKind {
protected:
    /// Serves `first`, and a handler of each kind that answers with the request that it got.
    void serve_mirrors(Route first) {
        serve({std::move(first),
               {"/coroutine", coroutine_handler(mirror_coroutine)},
               {"/callback", callback_handler(mirror_call)},
               {"/blocking", blocking_handler(mirror_call)}});
    }

    [[nodiscard]] Route forwarder(std::string target) const {
        return at("/", [target = std::move(target)](Call& call) {
            call.start_async()->dispatch(target);
        });
    }

    [[nodiscard]] Kind other_kind() const {
        return kind == Kind::callback ? Kind::blocking : Kind::callback;
    }

    static constexpr std::array mirrors{"/coroutine", "/callback", "/blocking"};
};
INSTANTIATE_TEST_SUITE_P(Kinds, Dispatch, both_kinds(), kind_name);

std::string upload_for(std::string_view target, std::string_view body) {
    const std::string fields =
        ascii::concat("X-Token: t\r\nX-To: ", target, "\r\nContent-Length: ", body.size(), "\r\n");
    return ascii::concat(head_of("PUT /?q=1", fields), body);
}

TEST_P(Dispatch, EachKindOfTargetGetsTheMethodHeadersQueryAndWholeSpooledBody) {
    serve_mirrors(at("/", [](Call& call) {
        read_all(call);
        call.start_async()->dispatch(call.request().header("X-To").value_or(""));
    }));
    Client client = connect();
    for (const char* target : mirrors) {
        for (const std::size_t size : {std::size_t{0}, std::size_t{10}, 3 * spool_memory}) {
            const std::string body = patterned(size);
            const Response response = client.ask(upload_for(target, body));
            EXPECT_EQ(response.header("X-Seen"), ascii::concat("PUT ", target, "?q=1 t ", size));
            EXPECT_TRUE(response.body == body) << target << " " << size;
        }
    }
}

TEST_P(Dispatch, OfAStreamedBodyTheTargetGetsTheUnreadRest) {
    route.stream_body = true;
    serve_mirrors(at("/", [this](Call& call) {
        call.start_async()->set_read_listener({.on_data_available = [this](AsyncContext& own) {
            const std::string_view target = own.request().header("X-To").value_or("");
            const std::string first = own.input().read(2);
            own.dispatch(target);
            cues.note(ascii::concat(first, " for ", target));
        }});
    }));
    Client client = connect();
    for (const char* target : mirrors) {
        const std::string request = upload_for(target, "abcdefgh");
        client.send(request.substr(0, request.size() - 3));
        cues.await(ascii::concat("ab for ", target));
        const Response response = client.ask("fgh");
        EXPECT_EQ(response.body, "cdefgh");
        EXPECT_EQ(response.header("X-Seen"), ascii::concat("PUT ", target, "?q=1 t 6"));
    }
}

TEST_P(Dispatch, OfTheDroppedResponseOnlyCookiesRemain) {
    serve_mirrors(at("/", [](Call& call) {
        call.respond(ResponseHead(202, {{"Set-Cookie", "early=1"}, {"X-Dropped", "yes"}}));
        call.start_async()->dispatch("/coroutine?own");
        call.write("dropped");
    }));
    const Response response = begin(head_of("GET /?old")).read_response();
    EXPECT_EQ(response.status, 200U);
    EXPECT_EQ(response.header("X-Seen"), "GET /coroutine?own none 0");
    EXPECT_TRUE(contains(response.head, "Set-Cookie: early=1\r\nSet-Cookie: late=1\r\n"));
    EXPECT_EQ(response.header("X-Dropped"), "");
    EXPECT_EQ(response.body, "");
}

TEST_P(Dispatch, ItPassesTheFiltersOfTheTarget) {
    const auto guard = make_filter([](Exchange& exchange, Handler& next) -> Task<> {
        if (!exchange.request().header("X-Token")) throw HttpError(403);
        return next.handle(exchange);
    });
    serve({forwarder("/guarded"), {"/guarded", callback_handler(mirror_call), {guard}}});
    EXPECT_EQ(begin(get_root).read_response().status, 403U);
    EXPECT_EQ(begin(upload_for("", "let in")).read_response().body, "let in");
}

TEST_P(Dispatch, TheTargetsMaxBodyHolds) {
    const RouteSettings small{.path = "/small", .max_body = 4};
    serve({forwarder("/small"), {small, callback_handler(mirror_call)}});
    EXPECT_EQ(begin(upload_head(4) + "1234").read_response().body, "1234");
    EXPECT_EQ(begin(upload_head(5) + "12345").read_response().status, 413U);
    EXPECT_EQ(begin(chunked_head + chunk("12345") + chunk("")).read_response().status, 413U);
}

TEST_P(Dispatch, OnlyADispatchReachesAnInternalRoute) {
    const RouteSettings hidden{.path = "/hidden", .internal = true};
    serve({forwarder("/hidden"), {hidden, callback_handler(mirror_call)}});
    EXPECT_EQ(begin(get_root).read_response().status, 200U);
    EXPECT_EQ(begin(head_of("GET /hidden")).read_response().status, 404U);
}

TEST_P(Dispatch, ATargetThatStartsAgainGetsTheSameContextWithItsListeners) {
    serve({at("/", [this](Call& call) { start(call).dispatch("/again"); }),
           {"/again", handler_of(other_kind(), [this](Call& call) {
                EXPECT_EQ(call.context(), context);
                EXPECT_EQ(call.start_async(moment), context);
                EXPECT_EQ(call.context()->request().target, "/");
            })}});
    EXPECT_EQ(begin(get_root).read_response().status, 500U);
    EXPECT_EQ(heard(), "timeout, complete");
}

TEST_P(Dispatch, ListenersOfTheLoopAndOfThePoolAllHearAShutdown) {
    const auto again = [this](Call& call) {
        const Context own = call.start_async();
        own->add_listener({.on_error = [this](AsyncContext&) { journal.note("second error"); },
                           .on_complete = [this](AsyncContext&) { journal.note("second end"); }});
        own->post([this](AsyncContext&) { cues.note("parked again"); });
    };
    serve({at("/", [this](Call& call) { start(call).dispatch("/again"); }),
           {"/again", handler_of(other_kind(), again)}});
    const Client client = begin(get_root);
    cues.await("parked again");
    server.reset();
    EXPECT_EQ(heard(), "error 503, second error, complete, second end");
}

TEST_P(Dispatch, ATimeoutListenerMayDispatchToACoroutineThatFindsTheContext) {
    const auto first = [this](Call& call) {
        start(call, moment).add_listener({.on_timeout = [](AsyncContext& own) {
            own.dispatch("/late");
        }});
    };
    const auto late = [this](Exchange& exchange) {
        return say(exchange, AsyncContext::of(exchange) == context ? "same" : "another");
    };
    serve({at("/", first), {"/late", coroutine_handler(late)}});
    EXPECT_EQ(begin(get_root).read_response().body, "same");
    EXPECT_EQ(heard(), "timeout, complete");
}

TEST_P(Dispatch, ATargetThatFailsIsHeardAsAnError) {
    serve({at("/", [this](Call& call) { start(call).dispatch("/broken"); }),
           at("/broken", [](Call&) { throw HttpError(502); })});
    EXPECT_EQ(begin(get_root).read_response().status, 502U);
    EXPECT_EQ(heard(), "error 502, complete");
}

TEST_P(Dispatch, ALoopIsEnded) {
    serve({forwarder("/")});
    EXPECT_EQ(begin(get_root).read_response().status, 500U);
    logged.await("over 1000 dispatches");
}

class FromACoroutine : public ServerTest {
protected:
    void TearDown() override { server.reset(); }

    Client parked_client() {
        const auto wait = [this](Exchange& exchange) -> Task<> {
            const Journal::Farewell farewell(journal, "ended");
            exchange.park();
            journal.note("parked");
            co_await gate.pass();
            const ResponseHead dropped = cookie();
            exchange.dispatch("/target", dropped);
        };
        serve({{route, coroutine_handler(wait)}, {"/target", blocking_handler(mirror_call)}});
        Client client = begin(upload_for("", "body"));
        journal.await("parked");
        return client;
    }

    static ResponseHead cookie() { return ResponseHead(200, {{"Set-Cookie", "early=1"}}); }
};

TEST_F(FromACoroutine, AParkedRequestOutlastsTimeoutAndIsDispatched) {
    route.timeout = moment;
    Client client = parked_client();
    std::this_thread::sleep_for(2 * moment);  // A clock that still ran would run out.
    gate.open();
    const Response response = client.read_response();
    EXPECT_EQ(response.header("X-Seen"), "PUT /target?q=1 t 4");
    EXPECT_EQ(response.header("Set-Cookie"), "early=1");
    EXPECT_EQ(response.body, "body");
}

TEST_F(FromACoroutine, AParkedHandlerIsDestroyedWhenItsClientCloses) {
    Client client = parked_client();
    client.half_close();
    EXPECT_TRUE(client.is_closed());
    journal.await("ended");
}

TEST_F(FromACoroutine, AParkedRequestGets503AtGracefulTimeout) {
    settings.graceful_timeout = moment;
    Client client = parked_client();
    server->stop();
    EXPECT_EQ(client.read_response().status, 503U);
    EXPECT_EQ(journal.text(), "parked, ended");
}

TEST_F(FromACoroutine, TheLastDispatchWinsAndItsLengthIsThatOfTheRest) {
    const auto first = [this](Exchange& exchange) -> Task<> {
        const std::string_view read = co_await exchange.read_body();
        journal.note(read);
        exchange.dispatch("/nowhere");
        exchange.dispatch("/target");
    };
    serve({{"/", coroutine_handler(first)}, {"/target", coroutine_handler(mirror_coroutine)}});
    Client client = begin(upload_head(5) + "ab");
    journal.await("ab");
    const Response response = client.ask("cde");
    EXPECT_EQ(response.header("X-Seen"), "POST /target none 3");
    EXPECT_EQ(response.body, "cde");
}

TEST_F(FromACoroutine, ADispatchAfterTheHeadThrows) {
    serve([](Exchange& exchange) {
        exchange.respond(ResponseHead(200));
        return say(exchange, message_of<std::logic_error>([&] { exchange.dispatch("/"); }));
    });
    EXPECT_EQ(begin(get_root).read_response().body, "cannot dispatch: the response has begun");
}

}  // namespace
}  // namespace foregate::test
