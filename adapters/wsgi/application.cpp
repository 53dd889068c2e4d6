#include "foregate/adapters/wsgi/application.hpp"

#include "foregate/adapters/wsgi/context.hpp"
#include "foregate/adapters/wsgi/errors.hpp"
#include "foregate/adapters/wsgi/file_wrapper.hpp"
#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/adapters/wsgi/response.hpp"

namespace foregate::wsgi {
namespace {

/// Runs `step`, and logs what it throws. Returns whether it succeeded.
bool attempt(Response& response, auto&& step) {
    try {
        step();
        return true;
    } catch (const py::error_already_set& error) {
        const bool is_our_own = response.has_no_client() && error.matches(PyExc_BrokenPipeError);
        if (is_our_own) return false;
        log_exception(describe(response.call().request()) + ": the app failed", error);
        response.on_exception(error);
    } catch (const std::exception& error) {
        log::error(describe(response.call().request()), ": ", error.what());
    }
    return false;
}

bool has_close(const py::object& body) {
    return body && !PyList_CheckExact(body.ptr()) && py::hasattr(body, "close");
}

}  // namespace

void Application::bind(py::module_& module) {
    translate_exceptions();
    FileWrapper::bind_types(module);
    InputMaker::bind_types(module);
    bind_async(module);
}

void Application::serve(std::shared_ptr<Channel> channel) {
    const auto made = Response::make(channel);
    Response& response = *made.second;
    Call& call = response.call();

    py::object input;
    py::object body;
    const bool whole = attempt(response, [&] {
        input = input_.make(channel);
        const py::dict variables = environ_.make(call.request(), input, made.first);
        response.begin(variables, input);
        const std::array arguments{variables.ptr(), made.first.ptr()};
        body = call_app(PyObject_Vectorcall, callable_.ptr(), arguments.data(), arguments.size(),
                        nullptr);
        response.send_body(body);
    });

    response.end_body(whole);
    if (has_close(body)) {
        call.end_response(response.failure());
        attempt(response, [&] { call_app(PyObject_CallNoArgs, body.attr("close").ptr()); });
    }
    if (input && call.request().has_body) {
        attempt(response, [&] { InputMaker::leave(input, call); });
    }
    response.finish();
}

}  // namespace foregate::wsgi
