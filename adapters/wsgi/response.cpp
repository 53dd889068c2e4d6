#include "foregate/adapters/wsgi/response.hpp"

#include "foregate/adapters/wsgi/file_wrapper.hpp"
#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/adapters/wsgi/input.hpp"
#include "foregate/protocols/http/error.hpp"

namespace foregate::wsgi {
namespace {

// An iterator written in C never enters the interpreter, which is what makes threads take turns.
constexpr unsigned pieces_in_a_turn = 100'000;

std::string type_name(py::handle object) { return Py_TYPE(object.ptr())->tp_name; }

std::string_view latin1_of(py::handle text, std::string_view role) {
    if (!PyUnicode_Check(text.ptr())) {
        throw py::type_error(ascii::concat(role, " must be str, not ", type_name(text)));
    }
    if (PyUnicode_KIND(text.ptr()) != PyUnicode_1BYTE_KIND) {
        throw py::value_error(ascii::concat(role, " must hold only Latin-1 characters"));
    }
    return {static_cast<const char*>(PyUnicode_DATA(text.ptr())),
            static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
}

py::object as_sequence(py::handle items, const char* complaint) {
    auto sequence = py::reinterpret_steal<py::object>(PySequence_Fast(items.ptr(), complaint));
    if (!sequence) throw py::error_already_set();
    return sequence;
}

std::span<PyObject*> items_of(py::handle sequence) {
    return {PySequence_Fast_ITEMS(sequence.ptr()),
            static_cast<std::size_t>(PySequence_Fast_GET_SIZE(sequence.ptr()))};
}

ResponseHead read_head(py::handle status, py::handle headers) {
    static constexpr const char* complaint = "the headers must be a list of (name, value) tuples";
    try {
        ResponseHead head;
        head.set_status(latin1_of(status, "the status"));
        const py::object list = as_sequence(headers, complaint);
        for (PyObject* header : items_of(list)) {
            if (!PyTuple_Check(header) && !PyList_Check(header)) throw py::type_error(complaint);
            const py::object pair = as_sequence(header, complaint);
            const std::span<PyObject*> parts = items_of(pair);
            if (parts.size() != 2) throw py::type_error(complaint);
            head.add(latin1_of(parts[0], "a header's name"),
                     latin1_of(parts[1], "a header's value"));
        }
        return head;
    } catch (const BadResponse& error) {
        PyErr_SetObject(PyExc_ValueError, py::bytes(error.what()).attr("decode")("latin-1").ptr());
        throw py::error_already_set();
    }
}

// The two callables use the C API: pybind11's dispatch would cost as much as the rest of a request.

PyObject* call_from_python(PyObject* capsule, auto&& body) {
    try {
        return body(*static_cast<Response*>(PyCapsule_GetPointer(capsule, nullptr)));
    } catch (py::error_already_set& error) {
        error.restore();
    } catch (const py::builtin_exception& error) {
        error.set_error();
    } catch (const std::exception& error) {
        py::set_error(PyExc_RuntimeError, error.what());
    }
    return nullptr;
}

PyObject* write_callable(PyObject* capsule, PyObject* bytes) {
    return call_from_python(capsule, [&](Response& response) {
        response.write(bytes);
        return py::none().release().ptr();
    });
}

PyObject* start_response(PyObject* capsule, PyObject* arguments, PyObject* keywords) {
    static PyMethodDef write{"write", write_callable, METH_O, nullptr};
    static std::array<const char*, 4> names{"status", "response_headers", "exc_info", nullptr};
    PyObject* status = nullptr;
    PyObject* headers = nullptr;
    PyObject* exc_info = Py_None;
    if (PyArg_ParseTupleAndKeywords(arguments, keywords, "OO|O:start_response",
                                    const_cast<char**>(names.data()), &status, &headers,
                                    &exc_info) == 0) {
        return nullptr;
    }
    return call_from_python(capsule, [&](Response& response) {
        response.start(status, headers, exc_info);
        return PyCFunction_New(&write, capsule);
    });
}

}  // namespace

std::pair<py::object, Response*> Response::make(std::shared_ptr<Call> call) {
    static PyMethodDef method{
        "start_response",
        reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(start_response)),
        METH_VARARGS | METH_KEYWORDS, nullptr};
    auto* response = new Response(std::move(call));
    const py::capsule owner(response, nullptr, [](PyObject* capsule) {
        delete static_cast<Response*>(PyCapsule_GetPointer(capsule, nullptr));
    });
    auto callable = py::reinterpret_steal<py::object>(PyCFunction_New(&method, owner.ptr()));
    if (!callable) throw py::error_already_set();
    return {std::move(callable), response};
}

void Response::start(py::handle status, py::handle headers, py::handle exc_info) {
    if (!exc_info.is_none() && state_ >= State::head_sent) {
        const py::object error = exc_info[py::int_(1)];
        py::set_error(py::type::handle_of(error), error);
        throw py::error_already_set();
    }
    if (exc_info.is_none() && state_ != State::unstarted) {
        throw std::runtime_error("start_response was called again, without exc_info");
    }
    head_ = read_head(status, headers);
    bytes_left_ = head_->content_length();
    state_ = State::head_held;
}

// The head goes with the first of anything else.
void Response::tell(std::invocable<Call::News&> auto&& update) {
    if (state_ == State::unstarted) throw std::runtime_error("the app did not call start_response");
    demand_ = call_->tell([&](Call::News& news) {
        if (head_) news.head = std::exchange(head_, std::nullopt);
        update(news);
    });
    state_ = std::max(state_, State::head_sent);
}

void Response::send(py::handle piece) {
    if (!PyBytes_Check(piece.ptr())) {
        if (PyObject_CheckBuffer(piece.ptr()) == 0) {
            throw py::type_error("a response's body must be bytes, not " + type_name(piece));
        }
        piece = PyBytes_FromObject(piece.ptr());
    } else {
        piece.inc_ref();
    }
    const auto bytes = py::reinterpret_steal<py::bytes>(piece);
    if (!bytes) throw py::error_already_set();

    auto rest = static_cast<std::string_view>(bytes);
    if (bytes_left_) *bytes_left_ -= std::min<std::uint64_t>(*bytes_left_, rest.size());
    while (!rest.empty() && demand_ == Call::Demand::open) {
        bool full = false;
        tell([&](Call::News& news) {
            const std::string_view step = rest.substr(0, spool_memory - news.bytes.size());
            news.bytes += step;
            rest.remove_prefix(step.size());
            full = news.bytes.size() == spool_memory;
        });
        if (!full) continue;
        const WithoutGil release;
        call_->wait_until_taken();
    }
}

void Response::write(py::handle bytes) {
    if (state_ == State::ended) raise_abandoned();
    send(bytes);
    tell([](Call::News&) {});
    if (has_no_client()) raise_abandoned();
}

bool Response::send_file(py::handle body) {
    static const py::handle wrapper_type = py::type::of<FileWrapper>();
    if (!py::type::handle_of(body).is(wrapper_type)) return false;
    std::optional<FileRange> range = body.cast<const FileWrapper&>().rest();
    if (!range) return false;
    range->size = std::min(range->size, bytes_left_.value_or(range->size));
    tell([&](Call::News& news) { news.file = std::move(*range); });
    return true;
}

// The loop may send the head before it hears of the end, and would then have to use chunks.
void Response::declare_length(py::handle pieces) {
    if (!head_ || bytes_left_ || !head_->allows_body()) return;
    std::uint64_t length = 0;
    for (PyObject* piece : items_of(pieces)) {
        if (!PyBytes_Check(piece)) return;
        length += static_cast<std::uint64_t>(PyBytes_GET_SIZE(piece));
    }
    // An app may leave the body out for HEAD.
    if (length > 0) head_->set_content_length(length);
}

void Response::send_body(py::handle body) {
    if (PyBytes_Check(body.ptr()) || PyUnicode_Check(body.ptr()) || body.is_none()) {
        throw py::type_error("the app must return an iterable of bytes, such as [b\"text\"], not " +
                             type_name(body));
    }
    if (send_file(body)) return;
    if (PyList_CheckExact(body.ptr()) || PyTuple_CheckExact(body.ptr())) declare_length(body);
    const py::object pieces = call_app(PyObject_GetIter, body.ptr());
    unsigned count = 0;
    while (const py::object piece = call_app(PyIter_Next, pieces.ptr())) {
        send(piece);
        if (demand_ != Call::Demand::open || has_no_client()) break;
        if (++count % pieces_in_a_turn == 0) const WithoutGil others_turn;
    }
    if (state_ == State::unstarted) throw std::runtime_error("the app did not call start_response");
}

void Response::end(Call::Ending ending, bool thread_is_done) {
    if (ending == Call::Ending::failed) head_.reset();
    state_ = State::ended;
    tell([&](Call::News& news) {
        news.ending = std::max(news.ending, ending);
        news.thread_is_done = thread_is_done;
    });
}

}  // namespace foregate::wsgi
