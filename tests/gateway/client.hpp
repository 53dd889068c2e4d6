#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "foregate/gateway/io/address.hpp"
#include "foregate/gateway/io/unique_fd.hpp"

namespace foregate::test {

struct Response {
    /// The first value of a header that is spelt exactly so, or nothing.
    [[nodiscard]] std::string header(std::string_view name) const;

    unsigned status = 0;
    std::string head;
    std::string body;
    bool whole = false;  // Whether the body ended as its framing says that it should.
};

/// A blocking HTTP/1 client that sends exactly what it is told to, and shares no parser with the
/// server. It throws when the server makes it wait for too long.
class Client {
public:
    explicit Client(const SocketAddress& server);

    void send(std::string_view bytes) const;
    /// Sends until the server has taken nothing for a moment, and returns how much went.
    [[nodiscard]] std::size_t send_until_stalled(std::string_view bytes) const;
    void half_close() const;
    void reset();

    Response read_head();
    /// Reads chunks until they hold `size` bytes.
    std::string read_chunks(std::size_t size);
    /// Reads the rest of the body that `response` began.
    Response read_body(Response response);
    Response read_response() { return read_body(read_head()); }
    /// Sends a request, and reads its response.
    Response ask(std::string_view request);
    /// Whether the server closes without sending any more.
    bool is_closed() { return !fill(1); }

private:
    bool fill(std::size_t size);
    std::string take(std::size_t size);
    std::string take_through(std::string_view end);
    bool read_chunk(Response& response);

    UniqueFd socket_;
    std::string inbox_;
    bool was_reset_ = false;
};

/// `bytes` as one chunk.
std::string chunk(std::string_view bytes);

}  // namespace foregate::test
