#include "foregate/adapters/wsgi/input.hpp"

#include "foregate/adapters/wsgi/errors.hpp"
#include "foregate/adapters/wsgi/gil.hpp"

namespace foregate::wsgi {
namespace {

/// The raw stream under a body that is read as it arrives.
class StreamedBody {
public:
    explicit StreamedBody(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}

    std::size_t read_into(const py::buffer& target) {
        const py::buffer_info space = target.request(true);
        const std::string bytes = read(static_cast<std::size_t>(space.size));
        return bytes.copy(static_cast<char*>(space.ptr), bytes.size());
    }

    /// io.BufferedReader would otherwise call a `read` that this lacks.
    py::bytes read_all() {
        std::string all;
        for (std::string piece = read(); !piece.empty(); piece = read()) all += piece;
        return all;
    }

    [[nodiscard]] std::size_t tell() const { return position_; }

    bool closed = false;

private:
    std::string read(std::size_t most = std::string::npos) {
        bool has_input = channel_->poll_input() != Channel::Input::awaited;
        if (!has_input) {
            const WithoutGil release;
            has_input = channel_->wait_for_input();
        }
        if (!has_input) raise_abandoned();
        std::string bytes = channel_->take_input(most);
        position_ += bytes.size();
        return bytes;
    }

    std::shared_ptr<Channel> channel_;
    std::size_t position_ = 0;
};

std::uint64_t position_of(py::handle file) { return file.attr("tell")().cast<std::uint64_t>(); }

bool is_closed(py::handle file) { return file.attr("closed").cast<bool>(); }

}  // namespace

void InputMaker::bind_types(py::module_& module) {
    py::class_<StreamedBody>(module, "_StreamedBody", py::module_local())
        .def("readinto", &StreamedBody::read_into)
        .def("readall", &StreamedBody::read_all)
        .def("readable", [](const StreamedBody&) { return true; })
        .def("seekable", [](const StreamedBody&) { return false; })
        .def("isatty", [](const StreamedBody&) { return false; })
        .def("tell", &StreamedBody::tell)
        .def("fileno",
             [](const StreamedBody&) {
                 py::set_error(py::module_::import("io").attr("UnsupportedOperation"), "fileno");
                 throw py::error_already_set();
             })
        .def("flush", [](const StreamedBody&) {})
        .def("close", [](StreamedBody& body) { body.closed = true; })
        .def_readonly("closed", &StreamedBody::closed);
}

py::object InputMaker::make(const std::shared_ptr<Channel>& channel) const {
    if (!channel->request->has_body) return bytes_io_();
    const Body* body = channel->body.get();
    if (body == nullptr) return io_.attr("BufferedReader")(StreamedBody(channel), spool_memory / 4);
    if (body->in_memory()) {
        std::string unused;
        return bytes_io_(py::bytes(body->read(0, unused)));
    }
    return io_.attr("open")(body->open().release(), "rb", spool_memory / 4);
}

void InputMaker::leave(py::handle input, Call& call) {
    const Body* body = call.channel().body.get();
    if (!call.is_async()) {
        // A reference cycle in the app would keep the spool's file, and its disk space, for long.
        if (body != nullptr && !body->in_memory()) input.attr("close")();
    } else if (body == nullptr) {
        hand_over(input, call.channel());
    } else if (!is_closed(input)) {
        call.set_body_read(std::min(position_of(input), body->size()));
    }
}

void InputMaker::hand_over(py::handle input, Channel& channel) {
    if (is_closed(input)) return;
    // A copy, because the view may return while a file's tell() has let go of the GIL.
    if (const std::shared_ptr<const Body> body = channel.body) {
        const std::uint64_t position = std::min(position_of(input), body->size());
        channel.tell([&](Channel::News& news) { news.body_read = position; });
    } else {
        const std::uint64_t buffered = position_of(input.attr("raw")) - position_of(input);
        channel.return_input(input.attr("read")(buffered).cast<py::bytes>());
    }
}

}  // namespace foregate::wsgi
