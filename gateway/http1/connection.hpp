// An HTTP/1.1 connection is two tasks. receive() moves bytes from the socket to the inbox, and so
// hears at any moment that the client has gone. run() takes requests from the inbox, one at a
// time, and is the only writer. Between requests neither holds a buffer.
#pragma once

#include "foregate/gateway/connection.hpp"
#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/transport.hpp"
#include "foregate/protocols/http1/body_decoder.hpp"
#include "foregate/protocols/http1/request_parser.hpp"
#include "foregate/protocols/http1/response_writer.hpp"

namespace foregate {

class Http1Connection final : public Connection, Stream {
public:
    Http1Connection(Service& service, UniqueFd socket, Endpoint client, Endpoint server);

    /// Serves requests until the connection should close.
    Task<> run();
    void on_drain() override { changed_.notify(); }
    void on_drain_timeout() override;

private:
    enum class Input : std::uint8_t { open, ended, failed };
    enum class Continue : std::uint8_t { none, expected, due };
    enum class Next : std::uint8_t { request, close, lingering_close };

    void on_output() override { changed_.notify(); }
    Task<std::string> read_body() override;
    void upgrade() override { body_ = http1::BodyDecoder::of_length(UINT64_MAX); }
    void close() override { end_input(Input::failed); }

    Task<> receive();
    Task<> wait_for_reset();
    void end_input(Input how);
    void consume(std::size_t size);
    std::string decode_buffered_body();

    bool request_has_begun();
    Task<Next> serve_request(Time head_deadline);
    std::size_t scan_head(http1::HeadScanner& scanner, bool in_time);
    http1::Framing accept_head(Request& request, std::size_t size);
    [[nodiscard]] bool body_has_arrived() const;

    Task<Next> send_response(bool keep_alive);
    Task<> send(std::string& bytes, bool more = false);
    Task<> send_file(FileRange range);
    Task<> wait_writable();
    Task<> linger();

    Service& service_;
    Transport transport_;
    Endpoint client_;
    Endpoint server_;
    bool from_proxy_;

    std::string inbox_;
    http1::BodyDecoder body_;
    Input input_ = Input::open;
    Continue continue_ = Continue::none;
    List<ListHook> readers_;  // Those waiting in read_body(). One that is cancelled leaves it.
    Condition changed_;
    Condition inbox_has_room_;
    std::unique_ptr<Exchange> exchange_;
};

}  // namespace foregate
