#include "foregate/adapters/wsgi/errors.hpp"

#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/servlet/async_context.hpp"

namespace foregate::wsgi {
namespace {

std::string format_exception(const py::error_already_set& error) {
    const py::object format = py::module_::import("traceback").attr("format_exception");
    const py::tuple arguments =
        py::make_tuple(error.type(), error.value(), error.trace() ? error.trace() : py::none());
    const py::object lines = call_app(PyObject_CallObject, format.ptr(), arguments.ptr());
    return py::bytes(py::str("").attr("join")(lines).attr("encode")("utf-8", "backslashreplace"));
}

}  // namespace

void log_exception(std::string_view context, const py::error_already_set& error) {
    try {
        log::write(log::Level::error, context, format_exception(error));
    } catch (const py::error_already_set&) {  // Such as a MemoryError that lasts.
        log::error(context, ", and its traceback cannot be formatted");
    }
}

void raise_abandoned() {
    py::set_error(PyExc_BrokenPipeError, "the request is over: its client has gone, or it failed");
    throw py::error_already_set();
}

void translate_exceptions() {
    py::register_local_exception_translator([](std::exception_ptr error) {
        try {
            std::rethrow_exception(std::move(error));
        } catch (const RequestOver& over) {
            py::set_error(PyExc_BrokenPipeError, over.what());
        }
    });
}

py::object to_python(const std::exception_ptr& failure) {
    try {
        std::rethrow_exception(failure);
    } catch (const ClientLeft& left) {
        return py::handle(PyExc_ConnectionResetError)(left.what());
    } catch (...) {
        const HttpError error = as_http_error(failure);
        const std::string_view cause = error.what();
        const std::string text = ascii::concat(error.status(), " ", reason_phrase(error.status()),
                                               cause.empty() ? "" : ": ", cause);
        return py::handle(PyExc_ConnectionAbortedError)(
            py::bytes(text).attr("decode")("utf-8", "backslashreplace"));
    }
}

}  // namespace foregate::wsgi
