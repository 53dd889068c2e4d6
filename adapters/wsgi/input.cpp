#include "foregate/adapters/wsgi/input.hpp"

#include "foregate/adapters/wsgi/gil.hpp"

namespace foregate::wsgi {
namespace {

/// The raw stream under a body that is read as it arrives.
class StreamedBody {
public:
    explicit StreamedBody(std::shared_ptr<Call> call) : call_(std::move(call)) {}

    std::size_t read_into(const py::buffer& target) {
        if (offset_ == piece_.size() && !ended_) fetch();
        const py::buffer_info space = target.request(true);
        const std::size_t size = piece_.copy(static_cast<char*>(space.ptr),
                                             static_cast<std::size_t>(space.size), offset_);
        offset_ += size;
        return size;
    }

    /// io.BufferedReader would otherwise call a `read` that this lacks.
    py::bytes read_all() {
        std::string all = piece_.substr(offset_);
        while (!ended_) {
            fetch();
            all += piece_;
        }
        return all;
    }

    [[nodiscard]] std::size_t tell() const { return fetched_ - (piece_.size() - offset_); }

    bool closed = false;

private:
    void fetch() {
        std::optional<std::string> piece;
        {
            const WithoutGil release;
            piece = call_->read_input();
        }
        if (!piece) raise_abandoned();
        piece_ = std::move(*piece);
        fetched_ += piece_.size();
        offset_ = 0;
        ended_ = piece_.empty();
    }

    std::shared_ptr<Call> call_;
    std::string piece_;
    std::size_t offset_ = 0;
    std::size_t fetched_ = 0;
    bool ended_ = false;
};

}  // namespace

void raise_abandoned() {
    py::set_error(PyExc_BrokenPipeError, "the request is over: its client has gone, or it failed");
    throw py::error_already_set();
}

void InputMaker::bind_types(py::module_& module) {
    py::class_<StreamedBody>(module, "_StreamedBody")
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

py::object InputMaker::make(const std::shared_ptr<Call>& call) const {
    if (!call->request->has_body) return bytes_io_();
    if (!call->body) return io_.attr("BufferedReader")(StreamedBody(call), spool_memory / 4);
    if (call->body->in_memory()) {
        std::string unused;
        return bytes_io_(py::bytes(call->body->read(0, unused)));
    }
    return io_.attr("open")(call->body->open().release(), "rb", spool_memory / 4);
}

}  // namespace foregate::wsgi
