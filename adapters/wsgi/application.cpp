#include "foregate/adapters/wsgi/application.hpp"

#include "foregate/adapters/wsgi/file_wrapper.hpp"
#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/adapters/wsgi/response.hpp"

namespace foregate::wsgi {
namespace {

std::string format_exception(const py::error_already_set& error) {
    const py::object format = py::module_::import("traceback").attr("format_exception");
    const py::tuple arguments =
        py::make_tuple(error.type(), error.value(), error.trace() ? error.trace() : py::none());
    const py::object lines = call_app(PyObject_CallObject, format.ptr(), arguments.ptr());
    return py::bytes(py::str("").attr("join")(lines).attr("encode")("utf-8", "backslashreplace"));
}

/// Runs `step`, and logs what it throws. Returns whether it succeeded.
bool attempt(const Request& request, const Response& response, auto&& step) {
    try {
        step();
        return true;
    } catch (const py::error_already_set& error) {
        const bool is_our_own = response.has_no_client() && error.matches(PyExc_BrokenPipeError);
        if (!is_our_own) log_exception(describe(request) + ": the app failed", error);
    } catch (const std::exception& error) {
        log::error(describe(request), ": ", error.what());
    }
    return false;
}

bool has_close(const py::object& body) {
    return body && !PyList_CheckExact(body.ptr()) && py::hasattr(body, "close");
}

}  // namespace

void log_exception(std::string_view context, const py::error_already_set& error) {
    try {
        log::write(log::Level::error, context, format_exception(error));
    } catch (const py::error_already_set&) {  // Such as a MemoryError that lasts.
        log::error(context, ", and its traceback cannot be formatted");
    }
}

void run_signal_handlers() {
    const WithGil gil;
    if (PyErr_CheckSignals() != 0) {
        log_exception("a signal handler failed", py::error_already_set());
    }
}

void Application::bind_types(py::module_& module) {
    FileWrapper::bind_types(module);
    InputMaker::bind_types(module);
}

void Application::answer(std::shared_ptr<Call> call) {
    const std::shared_ptr<Application> self = call->application.lock();
    if (!self) return;
    const Request& request = *call->request;
    const auto made = Response::make(call);
    Response& response = *made.second;

    py::object input;
    py::object body;
    const bool whole = attempt(request, response, [&] {
        input = self->input_.make(call);
        const py::dict variables = self->environ_.make(request, input);
        const std::array arguments{variables.ptr(), made.first.ptr()};
        body = call_app(PyObject_Vectorcall, self->callable_.ptr(), arguments.data(),
                        arguments.size(), nullptr);
        response.send_body(body);
    });

    const Call::Ending ending = whole ? Call::Ending::whole : Call::Ending::failed;
    if (has_close(body)) {
        response.end(ending, false);
        attempt(request, response,
                [&] { call_app(PyObject_CallNoArgs, body.attr("close").ptr()); });
    }
    response.end(ending, true);
    // A reference cycle in the app would keep the spool's file, and its disk space, for long.
    if (input && call->body && !call->body->in_memory()) {
        attempt(request, response, [&] { input.attr("close")(); });
    }
    call->body.reset();
}

}  // namespace foregate::wsgi
