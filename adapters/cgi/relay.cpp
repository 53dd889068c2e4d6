#include "foregate/adapters/cgi/relay.hpp"

#include "foregate/gateway/io/loop.hpp"

namespace foregate::cgi {
namespace {

// An ordinary script finishes in this time, and so is not cut off by a HEAD.
constexpr Duration discard_time = 2s;

}  // namespace

Task<> Relay::feed(std::string_view output) {
    if (!parser_.done()) {
        parser_.feed(output);
        if (parser_.done()) on_head();
    }
    if (parser_.local_redirect()) co_return;
    // After X-Sendfile the response is still to come, and `timeout` bounds the wait.
    if (!exchange_.wants_output() && exchange_.state() != Exchange::State::unanswered) {
        discard_until_ = std::min(discard_until_, deadline_after(discard_time));
        overran_ = Loop::current().now() > discard_until_;
    }
    for (std::string_view run = next_run(output); !run.empty(); run = next_run(output)) {
        co_await exchange_.write(run);
    }
}

void Relay::on_head() {
    if (parser_.local_redirect()) return;
    exchange_.respond(parser_.take_head());
    if (parser_.body_is_chunked() && exchange_.wants_output()) {
        chunks_ = http1::BodyDecoder::chunked();
    }
}

std::string_view Relay::next_run(std::string_view& output) {
    if (!chunks_) return std::exchange(output, {});
    try {
        return chunks_->next(output);
    } catch (const HttpError& error) {
        throw BadResponse(error.what());
    }
}

void Relay::finish() {
    if (!has_output()) throw BadResponse("it sent no response head");
    if (!has_head()) {
        throw BadResponse("its output ended within the head; print a blank line after the headers");
    }
    if (chunks_ && !chunks_->done()) throw BadResponse("its chunked body has no final chunk");
    const auto target = parser_.local_redirect();
    if (!target) {
        exchange_.finish();
        return;
    }
    try {
        exchange_.redirect(*target);
    } catch (const HttpError& error) {
        throw BadResponse("its Location is no good: ", error.what());
    }
}

}  // namespace foregate::cgi
