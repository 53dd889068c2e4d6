#include "gateway/serving.hpp"

#include "foregate/gateway/io/descriptor.hpp"

namespace foregate::test {
namespace {

class FunctionHandler final : public Handler {
public:
    explicit FunctionHandler(Handle handle) : handle_(std::move(handle)) {}
    Task<> handle(Exchange& exchange) override { return handle_(exchange); }

private:
    Handle handle_;
};

}  // namespace

Route route_to(Handle handle, RouteSettings settings) {
    Route route(std::move(settings), std::make_shared<FunctionHandler>(std::move(handle)));
    route.description = "test";
    return route;
}

Task<> say(Exchange& exchange, std::string text) {
    exchange.respond(ResponseHead(200));
    co_await exchange.write(text);
}

Task<> echo(Exchange& exchange) {
    const std::shared_ptr<const Body> body = co_await exchange.spool_body();
    EXPECT_EQ(exchange.request().content_length.value_or(0), body->size());
    std::string text;
    for (std::string buffer; text.size() < body->size();) text += body->read(text.size(), buffer);
    co_await say(exchange, std::move(text));
}

std::string upload_head(std::size_t length, std::string_view more_fields) {
    return head_of("POST /", ascii::concat("Content-Length: ", length, "\r\n", more_fields));
}

Task<> Gate::pass() const {
    Descriptor rung(duplicate(bell_.fd()));
    while (!bell_.answer()) co_await rung.readable();
}

ServerTest::ServerTest(unsigned io_threads) {
    settings.bind = {"127.0.0.1:0"};
    settings.workers = 1;
    settings.io_threads = io_threads;
    settings.spool_dir = testing::TempDir();
    settings.max_spool = 4 * flood;
    settings.head_timeout = 2 * patience;  // No default may rescue a test that is stuck.
}

void ServerTest::serve(std::vector<Route> routes) {
    server = std::make_unique<Server>(settings, std::move(routes));
    server->start();
    const std::string url = server->urls().front();
    address = Address(url.substr(url.rfind('/') + 1)).resolve().front();
    // Connections are dealt in turn. Spending the accepting loop's puts the test on another.
    if (settings.io_threads > 1) static_cast<void>(connect());
}

Client ServerTest::begin(std::string_view bytes) const {
    Client client = connect();
    client.send(bytes);
    return client;
}

}  // namespace foregate::test
