#pragma once

#include <pybind11/pybind11.h>

#include "foregate/gateway/servlet/call.hpp"
#include "foregate/gateway/servlet/channel.hpp"

namespace foregate::wsgi {

namespace py = pybind11;

/// The app's side of one response (PEP 3333). Python owns it, because an app may keep
/// `start_response` or `write` for longer than the request. It needs the GIL.
class Response {
public:
    /// The key of `environ` that leads to it.
    static constexpr const char* key = "foregate.start_response";

    /// Returns `start_response`, and the response that lives as long as it does.
    static std::pair<py::object, Response*> make(std::shared_ptr<Channel> channel);
    /// The one that `variables`, an `environ`, was made for.
    static Response& of(py::handle variables);

    // ---- For the app ----

    void start(py::handle status, py::handle headers, py::handle exc_info);
    /// The `write` callable.
    void write(py::handle bytes);
    /// Returns the foregate.AsyncContext.
    py::object start_async(py::handle variables, Duration timeout);

    // ---- For the server, in this order ----

    void begin(py::dict variables, py::object input);
    /// Sends what the app returned, for as long as the client wants it.
    void send_body(py::handle body);
    void on_exception(const py::error_already_set& error) const;
    void end_body(bool whole);
    void finish();

    [[nodiscard]] Call& call() { return call_; }
    [[nodiscard]] const std::exception_ptr& failure() const { return failure_; }
    [[nodiscard]] bool has_no_client() const {
        return call_.channel().demand() >= Channel::Demand::client_left;
    }

private:
    enum class State : std::uint8_t { unstarted, head_held, head_sent, ended };

    explicit Response(std::shared_ptr<Channel> channel) : call_(std::move(channel)) {}

    void send(std::string_view bytes);
    void declare_length(py::handle pieces);
    bool send_file(py::handle body);
    void hand_over_head();

    Call call_;
    py::object variables_;  // Until finish(), as it refers back to this.
    py::object input_;      // Ours, which middleware may have replaced in `variables_`.
    py::object context_;
    std::optional<ResponseHead> head_;
    std::optional<std::uint64_t> bytes_left_;  // If the head declares a length.
    std::exception_ptr failure_;
    State state_ = State::unstarted;
};

}  // namespace foregate::wsgi
