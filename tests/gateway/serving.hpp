// The whole front server in this process, with handlers that a test writes as lambdas. They run on
// the server's threads and may outlive the test's body, so they capture only the fixture.
#pragma once

#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/io/pipe.hpp"
#include "foregate/gateway/server.hpp"
#include "gateway/client.hpp"
#include "gateway/on_loop.hpp"
#include "protocols/requests.hpp"

namespace foregate::test {

using Handle = std::function<Task<>(Exchange&)>;

Route route_to(Handle handle, RouteSettings settings = {});

/// Answers 200 with `text`, and no declared length.
Task<> say(Exchange& exchange, std::string text);
/// Collects the request's body, and answers with it.
Task<> echo(Exchange& exchange);

/// The head of a POST that declares `length`.
std::string upload_head(std::size_t length, std::string_view more_fields = {});

// NOLINTBEGIN(bugprone-throwing-static-initialization)
inline const std::string get_root = head_of("GET /");
inline const std::string chunked_head = head_of("POST /", "Transfer-Encoding: chunked\r\n");
// NOLINTEND(bugprone-throwing-static-initialization)

/// Longer than a socket's buffers can hide.
inline constexpr std::size_t flood = std::size_t{16} << 20;
/// For a timeout that a test waits out.
inline constexpr Duration moment = 30ms;

/// Holds handlers back until the test lets them through, one for each open().
class Gate {
public:
    void open() const { bell_.ring(); }
    Task<> pass() const;

private:
    Bell bell_;
};

class ServerTest : public testing::Test {
protected:
    explicit ServerTest(unsigned io_threads = 1);

    void serve(std::vector<Route> routes);
    /// Serves one handler, with `route` as its settings.
    void serve(Handle handle) { serve({route_to(std::move(handle), route)}); }
    [[nodiscard]] Client connect() const { return Client(address); }
    /// A new connection on which `bytes` have been sent.
    [[nodiscard]] Client begin(std::string_view bytes) const;

    ServerSettings settings;
    RouteSettings route;
    Journal journal;
    Gate gate;
    SocketAddress address;
    std::unique_ptr<Server> server;
};

/// Its parameter is `io_threads`.
class Serving : public ServerTest, public testing::WithParamInterface<unsigned> {
protected:
    Serving() : ServerTest(GetParam()) {}
};

inline auto one_and_three_loops() { return testing::Values(1U, 3U); }

}  // namespace foregate::test
