#include "foregate/adapters/wsgi/response.hpp"

#include "foregate/adapters/wsgi/context.hpp"
#include "foregate/adapters/wsgi/errors.hpp"
#include "foregate/adapters/wsgi/file_wrapper.hpp"
#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/adapters/wsgi/values.hpp"
#include "foregate/protocols/http/error.hpp"

namespace foregate::wsgi {
namespace {

// An iterator written in C never enters the interpreter, which is what makes threads take turns.
constexpr unsigned pieces_in_a_turn = 100'000;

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

PyCFunction start_response_function() {
    return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(start_response));
}

// Middleware sees only the start of an async response, and must neither compress it nor answer 304.
void hide_negotiation(py::handle variables) {
    for (const py::handle name : py::list(py::reinterpret_borrow<py::object>(variables))) {
        if (!PyUnicode_Check(name.ptr())) continue;
        const auto text = name.cast<std::string_view>();
        if (text == "HTTP_ACCEPT_ENCODING" || text.starts_with("HTTP_IF_")) {
            variables.attr("pop")(name);
        }
    }
}

// What the framework said of the body that it saw is not true of the whole.
void reopen(ResponseHead& head) {
    for (const std::string& coding : head.values("Content-Encoding")) {
        if (ascii::iequals(coding, "identity")) continue;
        throw std::runtime_error(ascii::concat(
            "after start_async the app set Content-Encoding: ", coding,
            ", but later writes bypass its middleware; keep this view out of compression"));
    }
    for (const char* name : {"Content-Length", "ETag", "Last-Modified"}) head.remove(name);
}

}  // namespace

std::pair<py::object, Response*> Response::make(std::shared_ptr<Channel> channel) {
    static PyMethodDef method{"start_response", start_response_function(),
                              METH_VARARGS | METH_KEYWORDS, nullptr};
    auto* response = new Response(std::move(channel));
    const py::capsule owner(response, nullptr, [](PyObject* capsule) {
        delete static_cast<Response*>(PyCapsule_GetPointer(capsule, nullptr));
    });
    auto callable = py::reinterpret_steal<py::object>(PyCFunction_New(&method, owner.ptr()));
    if (!callable) throw py::error_already_set();
    return {std::move(callable), response};
}

Response& Response::of(py::handle variables) {
    if (!PyDict_Check(variables.ptr())) {
        throw py::type_error("start_async takes the WSGI environ, such as request.environ, not " +
                             type_name(variables));
    }
    PyObject* callable = PyDict_GetItemString(variables.ptr(), key);
    if (callable == nullptr || !PyCFunction_Check(callable) ||
        PyCFunction_GetFunction(callable) != start_response_function()) {
        throw std::runtime_error("start_async needs a request that foregate is serving; this one "
                                 "is from another server or a test client");
    }
    return *static_cast<Response*>(PyCapsule_GetPointer(PyCFunction_GetSelf(callable), nullptr));
}

void Response::begin(py::dict variables, py::object input) {
    if (const auto dispatcher = call_.context()) {
        variables["foregate.context"] = context_ =
            python_context(dispatcher, call_.channel().executor);
    }
    variables_ = std::move(variables);
    input_ = std::move(input);
}

py::object Response::start_async(py::handle variables, Duration timeout) {
    if (state_ == State::ended) throw std::runtime_error("start_async came after the view's end");
    context_ = python_context(call_.start_async(timeout), call_.channel().executor);
    py::object context = context_;
    if (call_.request().has_body) {
        share_input(context, {.file = input_, .channel = call_.channel().shared_from_this()});
    }
    // Middleware may have passed on a copy.
    for (const py::object& each : {py::reinterpret_borrow<py::object>(variables), variables_}) {
        hide_negotiation(each);
        each["foregate.context"] = context;
    }
    return context;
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

void Response::hand_over_head() {
    if (state_ == State::unstarted) throw std::runtime_error("the app did not call start_response");
    if (!head_) return;
    if (call_.is_async() && head_->status() < 300) reopen(*head_);
    call_.respond(std::move(*head_));
    head_.reset();
    state_ = State::head_sent;
}

void Response::send(std::string_view bytes) {
    hand_over_head();
    if (bytes_left_) *bytes_left_ -= std::min<std::uint64_t>(*bytes_left_, bytes.size());
    do {
        if (!call_.offer(bytes)) continue;
        const WithoutGil release;
        call_.channel().wait_until_taken();
    } while (!bytes.empty() && call_.wants_output());
}

void Response::write(py::handle bytes) {
    if (state_ == State::ended) raise_abandoned();
    send(read_piece(bytes));
    if (has_no_client()) raise_abandoned();
}

bool Response::send_file(py::handle body) {
    static const py::handle wrapper_type = py::type::of<FileWrapper>();
    if (!py::type::handle_of(body).is(wrapper_type)) return false;
    std::optional<FileRange> range = body.cast<const FileWrapper&>().rest();
    if (!range) return false;
    range->size = std::min(range->size, bytes_left_.value_or(range->size));
    hand_over_head();
    call_.send_file(std::move(*range));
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
    if (!call_.is_async()) {
        if (send_file(body)) return;
        if (PyList_CheckExact(body.ptr()) || PyTuple_CheckExact(body.ptr())) declare_length(body);
    }
    const py::object pieces = call_app(PyObject_GetIter, body.ptr());
    unsigned count = 0;
    while (const py::object piece = call_app(PyIter_Next, pieces.ptr())) {
        const py::bytes bytes = read_piece(piece);
        if (const std::string_view view = bytes; !view.empty()) {
            if (state_ == State::head_sent && !call_.wants_output()) break;
            send(view);
        }
        if (has_no_client()) break;
        if (++count % pieces_in_a_turn == 0) const WithoutGil others_turn;
    }
    hand_over_head();
}

void Response::on_exception(const py::error_already_set& error) const {
    if (context_ && state_ != State::ended) record_error(context_, error);
}

void Response::end_body(bool whole) {
    state_ = State::ended;
    if (!whole) failure_ = std::make_exception_ptr(HttpError(500));  // Its cause has been logged.
}

void Response::finish() {
    if (context_) share_input(context_, {});
    call_.finish(failure_);
    variables_ = input_ = context_ = py::object();
}

}  // namespace foregate::wsgi
