#include "foregate/gateway/exchange.hpp"

#include <gtest/gtest.h>

#include "gateway/serving.hpp"
#include "gateway/spool/spools.hpp"
#include "protocols/pieces.hpp"

namespace foregate::test {
namespace {

using Download = Serving;
INSTANTIATE_TEST_SUITE_P(Loops, Download, one_and_three_loops());

void declare(Exchange& exchange, std::uint64_t length) {
    ResponseHead head;
    head.set_content_length(length);
    exchange.respond(std::move(head));
}

// Writes a flood, and notes whether its client was still there at the end.
Task<> pour(Exchange& exchange, Journal& journal) {
    co_await say(exchange, patterned(flood));
    journal.note(exchange.client_left() ? "poured away" : "poured");
}

TEST_P(Download, ABodyThatIsWholeAtOnceGetsALength) {
    serve([](Exchange& exchange) { return say(exchange, "hello"); });
    EXPECT_EQ(connect().ask(get_root).header("Content-Length"), "5");
}

TEST_P(Download, OutputReachesTheClientAsItIsProduced) {
    serve([this](Exchange& exchange) -> Task<> {
        exchange.respond(ResponseHead(200));
        co_await gate.pass();
        co_await exchange.write("");
        co_await exchange.write("first");
        co_await gate.pass();
        co_await exchange.write("last");
    });
    Client client = connect();
    for (int round = 0; round < 2; ++round) {
        client.send(get_root);
        const Response head = client.read_head();
        gate.open();
        EXPECT_EQ(client.read_chunks(5), "first");
        gate.open();
        const Response rest = client.read_body(head);
        EXPECT_EQ(rest.body, "last");
        EXPECT_TRUE(rest.whole);
    }
}

TEST_P(Download, Head204And304CarryNoBodyAndNoFinalChunk) {
    serve([](Exchange& exchange) -> Task<> {
        ResponseHead head;
        head.set_status(exchange.request().query);
        exchange.respond(std::move(head));
        co_await Loop::current().yield();
        co_await exchange.write("body");
    });
    Client client = connect();
    for (const char* start : {"HEAD /?200", "GET /?204", "GET /?304", "HEAD /?broken"}) {
        client.send(head_of(start));
        EXPECT_EQ(client.read_head().header("Transfer-Encoding"), "") << start;
    }
    EXPECT_EQ(client.ask(head_of("GET /?200")).body, "body");
}

TEST_P(Download, BytesPastTheDeclaredLengthAreDropped) {
    serve([](Exchange& exchange) -> Task<> {
        declare(exchange, 4);
        for (int i = 0; i < 3; ++i) co_await exchange.write("abc");
    });
    Client client = connect();
    for (int round = 0; round < 2; ++round) EXPECT_EQ(client.ask(get_root).body, "abca");
}

TEST_P(Download, ABodyShortOfItsDeclaredLengthIsCut) {
    serve([](Exchange& exchange) {
        declare(exchange, 4);
        return exchange.write("abc");
    });
    const Response response = connect().ask(get_root);
    EXPECT_EQ(response.body, "abc");
    EXPECT_FALSE(response.whole);
}

TEST_P(Download, AFailureBeforeTheHeadTellsTheClientOnlyOfItsOwnFault) {
    serve([](Exchange& exchange) -> Task<> {
        const std::string_view how = exchange.request().query;
        co_await Loop::current().yield();
        if (how == "client") throw HttpError(403, "not for you");
        if (how == "backend") throw HttpError(502, "secret");
        if (how == "bug") throw std::runtime_error("secret");
        if (how == "headless") co_await exchange.write("secret");
    });
    Client client = connect();
    EXPECT_EQ(client.ask(head_of("GET /?client")).body, "403 Forbidden: not for you\n");
    EXPECT_EQ(client.ask(head_of("GET /?backend")).body, "502 Bad Gateway\n");
    for (const char* start : {"GET /?bug", "GET /?headless", "GET /?silent"}) {
        EXPECT_EQ(client.ask(head_of(start)).body, "500 Internal Server Error\n") << start;
    }
}

TEST_P(Download, AFailureMidBodyShowsInEitherVersion) {
    serve([this](Exchange& exchange) -> Task<> {
        co_await say(exchange, "start");
        co_await gate.pass();
        throw HttpError(502, "died on purpose");
    });
    for (const std::string& request : {get_root, std::string("GET / HTTP/1.0\r\n\r\n")}) {
        Client client = begin(request);
        const Response head = client.read_head();
        gate.open();
        const Response response = client.read_body(head);
        EXPECT_EQ(response.body, "start");
        EXPECT_FALSE(response.whole);
    }
}

TEST_P(Download, AFailureBeforeTheHeadHasLeftIsStillACut) {
    serve([](Exchange& exchange) -> Task<> {
        co_await say(exchange, "start");
        throw HttpError(502, "died on purpose");
    });
    EXPECT_FALSE(connect().ask(get_root).whole);
}

TEST_P(Download, APlainAnswerIsNeverAppendedToABodyThatHasBegun) {
    serve([](Exchange& exchange) -> Task<> {
        co_await say(exchange, "start");
        exchange.respond_plainly(500);
    });
    const Response response = connect().ask(get_root);
    EXPECT_EQ(response.body, "start");
    EXPECT_FALSE(response.whole);
}

TEST_P(Download, AHandlerFinishesBeforeItsSlowClientReads) {
    serve([this](Exchange& exchange) { return pour(exchange, journal); });
    for (const std::string& request : {get_root, std::string("GET / HTTP/1.0\r\n\r\n")}) {
        Client client = begin(request);
        journal.await(request == get_root ? "poured" : "poured, poured");
        const Response response = client.read_response();
        EXPECT_TRUE(response.whole && response.body == patterned(flood));
    }
}

TEST_P(Download, WithAFullSpoolTheResponseGoesAtTheClientsPace) {
    settings.max_spool = spool_memory;
    serve([this](Exchange& exchange) { return pour(exchange, journal); });
    Client client = begin(get_root);
    const Response head = client.read_head();
    const std::string start = client.read_chunks(flood / 8);
    EXPECT_EQ(journal.text(), "");
    EXPECT_TRUE(start + client.read_body(head).body == patterned(flood));
}

TEST_P(Download, AClientThatStopsReadingIsGivenUpAfterIoTimeout) {
    settings.max_spool = spool_memory;
    settings.io_timeout = moment;
    serve([this](Exchange& exchange) { return pour(exchange, journal); });
    Client client = begin(get_root);
    journal.await("poured away");
    EXPECT_FALSE(client.read_response().whole);
}

TEST_P(Download, AResetFreesAHandlerThatWaitsToWrite) {
    settings.max_spool = spool_memory;
    serve([this](Exchange& exchange) { return pour(exchange, journal); });
    Client client = begin(get_root);
    EXPECT_EQ(client.read_head().status, 200U);
    client.reset();
    journal.await("poured away");
}

TEST_P(Download, FileRangesAndBytesKeepTheirOrder) {
    serve([](Exchange& exchange) -> Task<> {
        FileRange range = file_of(patterned(flood));
        range.offset = 7;
        range.size -= 10;
        co_await say(exchange, "before");
        co_await Loop::current().yield();
        exchange.send_file(range);
        co_await exchange.write("after");
    });
    const Response response = connect().ask(get_root);
    EXPECT_TRUE(response.whole);
    EXPECT_TRUE(response.body == "before" + patterned(flood).substr(7, flood - 10) + "after");
}

TEST_P(Download, AFileThatShrinksCutsTheResponse) {
    serve([](Exchange& exchange) -> Task<> {
        FileRange range = file_of("short");
        declare(exchange, ++range.size);
        co_return exchange.send_file(range);
    });
    EXPECT_FALSE(connect().ask(get_root).whole);
}

}  // namespace
}  // namespace foregate::test
