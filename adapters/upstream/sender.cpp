#include "foregate/adapters/upstream/sender.hpp"

namespace foregate {

Task<> Sender::send(std::string out, const Body* body, Frame frame, std::string closing) {
    try {
        for (std::uint64_t offset = 0; body != nullptr && offset < body->size();) {
            const std::string bytes = co_await body->fetch(offset);
            frame(out, bytes);
            offset += bytes.size();
            if (offset == body->size()) break;
            const bool flushed = co_await flush(out);
            if (!flushed) co_return;
        }
        while (cgi::streams_body(exchange_, body)) {
            const bool flushed = co_await flush(out);
            if (!flushed) co_return;
            const std::string_view bytes = co_await exchange_.read_body();
            if (bytes.empty()) break;
            frame(out, bytes);
        }
        out += closing;
        sent_all_ = co_await flush(out);
    } catch (const HttpError& error) {
        exchange_.abort(error);
    } catch (const std::system_error& error) {
        exchange_.abort(HttpError(500, error.what()));
    }
}

// The worker may have answered before it closed, so a failure here is no error.
Task<bool> Sender::flush(std::string& out) {
    for (std::string_view rest = out; !rest.empty();) {
        const IoResult result = connection_.write(rest);
        if (result.failed()) co_return false;
        if (bytes_sent_ > 0 && result.size > 0) exchange_.await_backend(worker_name_);
        bytes_sent_ += result.size;
        rest.remove_prefix(result.size);
        if (!rest.empty()) co_await connection_.writable();
    }
    out.clear();
    co_return true;
}

}  // namespace foregate
