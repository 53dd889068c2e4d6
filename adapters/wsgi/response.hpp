#pragma once

#include <pybind11/pybind11.h>

#include "foregate/adapters/wsgi/call.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// The app's side of one response (PEP 3333). Python owns it, because an app may keep
/// `start_response` or `write` for longer than the request. It needs the GIL.
class Response {
public:
    /// Returns `start_response`, and the response that lives as long as it does.
    static std::pair<py::object, Response*> make(std::shared_ptr<Call> call);

    void start(py::handle status, py::handle headers, py::handle exc_info);
    /// The `write` callable.
    void write(py::handle bytes);
    /// Sends what the app returned, for as long as the client wants it.
    void send_body(py::handle body);
    /// `thread_is_done` is false if `close()` is still to come, which the client need not wait for.
    void end(Call::Ending ending, bool thread_is_done);

    [[nodiscard]] bool has_no_client() const {
        return call_->demand() >= Call::Demand::client_left;
    }

private:
    enum class State : std::uint8_t { unstarted, head_held, head_sent, ended };

    explicit Response(std::shared_ptr<Call> call) : call_(std::move(call)) {}

    void send(py::handle piece);
    void declare_length(py::handle pieces);
    bool send_file(py::handle body);
    void tell(std::invocable<Call::News&> auto&& update);

    std::shared_ptr<Call> call_;
    std::optional<ResponseHead> head_;
    std::optional<std::uint64_t> bytes_left_;  // If the head declares a length.
    State state_ = State::unstarted;
    Call::Demand demand_ = Call::Demand::open;
};

}  // namespace foregate::wsgi
