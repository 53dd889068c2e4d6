// foregate.AsyncContext.
//
// A loop may be the last to let go of a listener, and never takes the GIL. So the C++ callbacks
// own no Python object. They borrow from a tuple that one more listener, on a Python thread,
// releases at on_complete, after which no other is called.
#include "foregate/adapters/wsgi/context.hpp"

#include <pybind11/stl.h>

#include "foregate/adapters/wsgi/errors.hpp"
#include "foregate/adapters/wsgi/gil.hpp"
#include "foregate/adapters/wsgi/input.hpp"
#include "foregate/adapters/wsgi/response.hpp"
#include "foregate/adapters/wsgi/values.hpp"

namespace foregate::wsgi {
namespace {

using Callback = AsyncContext::Callback;
using Listener = std::optional<py::function>;

struct Context {
    Context(std::shared_ptr<SharedContext> context, std::shared_ptr<Executor> executor)
        : shared(std::move(context)), threads(std::move(executor)) {}
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() { shared->peer = nullptr; }

    std::shared_ptr<SharedContext> shared;
    std::shared_ptr<Executor> threads;
    ViewInput view_input;
};

struct Input {
    std::shared_ptr<SharedContext> shared;
};

py::handle object_of(AsyncContext& context) {
    return static_cast<PyObject*>(static_cast<SharedContext&>(context).peer);
}

/// Calls `function` with the context, and logs what it raises.
Callback calling(const Listener& function) {
    if (!function) return nullptr;
    return [borrowed = function->ptr()](AsyncContext& context) {
        try {
            call_app(PyObject_CallOneArg, borrowed, object_of(context).ptr());
        } catch (const py::error_already_set& error) {
            log_exception(describe(context.request()) + ": a listener failed", error);
        }
    };
}

/// The same for a read or write listener, without which the request could not go on.
Callback calling_for_io(const Listener& function) {
    if (!function) return nullptr;
    return [borrowed = function->ptr()](AsyncContext& context) {
        try {
            call_app(PyObject_CallOneArg, borrowed, object_of(context).ptr());
        } catch (const py::error_already_set& error) {
            const bool is_open = static_cast<SharedContext&>(context).is_open();
            if (!is_open && error.matches(PyExc_BrokenPipeError)) return;
            log_exception(describe(context.request()) + ": a listener failed", error);
            if (is_open) record_error(object_of(context), error);
            context.fail(std::make_exception_ptr(HttpError(500)));
        }
    };
}

/// Adds `listener`, and keeps `owned`, the context among them, until it has heard the end.
void subscribe(const Context& context, AsyncContext::Listener listener, py::tuple owned) {
    listener.on_complete = [last = std::move(listener.on_complete),
                            kept = owned.release().ptr()](AsyncContext& ended) {
        if (last) last(ended);
        call_python(Py_DecRef, kept);  // It may run any __del__.
    };
    context.shared->add_listener(std::move(listener), context.threads);
}

void add_listener(py::handle self, const Listener& on_timeout, const Listener& on_error,
                  const Listener& on_complete) {
    subscribe(self.cast<const Context&>(),
              {calling(on_timeout), calling(on_error), calling(on_complete)},
              py::make_tuple(self, on_timeout, on_error, on_complete));
}

// If the end comes between the two calls, the second does nothing.
void set_read_listener(py::handle self, const Listener& on_data, const Listener& on_end) {
    const auto& context = self.cast<const Context&>();
    subscribe(context, {}, py::make_tuple(self, on_data, on_end));
    context.shared->input().set_listener({calling_for_io(on_data), calling_for_io(on_end)},
                                         context.threads);
}

void set_write_listener(py::handle self, const py::function& on_write_possible) {
    const auto& context = self.cast<const Context&>();
    subscribe(context, {}, py::make_tuple(self, on_write_possible));
    context.shared->set_write_listener(calling_for_io(on_write_possible), context.threads);
}

void write(const Context& context, py::handle data) {
    if (const auto full = context.shared->offer(read_piece(data))) {
        const WithoutGil release;
        full->wait_until_taken();
    }
}

// A thread that a view starts may read before that view has returned.
void take_over_input(SharedContext& shared) {
    const py::handle object = object_of(shared);
    if (!object) return;
    const ViewInput view = object.cast<const Context&>().view_input;  // It may return meanwhile.
    if (view.file) InputMaker::hand_over(view.file, *view.channel);
}

// As a file's: with no size, a read that may wait goes on to the end.
py::bytes read(const Input& self, std::optional<py::ssize_t> size) {
    ContextInput& input = self.shared->input();
    const bool is_sized = size && *size >= 0;
    const std::size_t most = is_sized ? static_cast<std::size_t>(*size) : std::string::npos;
    if (input.has_listener()) return input.read(most);
    take_over_input(*self.shared);
    std::string bytes;
    {
        const WithoutGil release;
        while (bytes.size() < most) {
            const std::string piece = input.read(most - bytes.size());
            if (piece.empty()) break;
            bytes += piece;
        }
    }
    return bytes;
}

py::object start_async(const py::object& variables, std::optional<double> timeout) {
    if (!(timeout.value_or(0) >= 0)) throw py::value_error("timeout must be 0 or more seconds");
    constexpr double a_century = 3.2e9;
    const std::chrono::duration<double> seconds(std::min(timeout.value_or(0), a_century));
    return Response::of(variables).start_async(variables, std::chrono::ceil<Duration>(seconds));
}

}  // namespace

py::object python_context(const std::shared_ptr<AsyncContext>& context, Executor& threads) {
    if (const py::handle known = object_of(*context)) {
        return py::reinterpret_borrow<py::object>(known);
    }
    const auto shared = std::static_pointer_cast<SharedContext>(context);
    py::object self = py::cast(std::make_unique<Context>(shared, threads.shared_from_this()));
    shared->peer = self.ptr();
    const auto keep_error = [](AsyncContext& failed) {
        const py::handle object = object_of(failed);
        if (object.attr("error").is_none()) object.attr("error") = to_python(failed.error());
    };
    subscribe(self.cast<const Context&>(), {.on_error = keep_error}, py::make_tuple(self));
    return self;
}

void share_input(py::handle context, ViewInput view) {
    context.cast<Context&>().view_input = std::move(view);
}

void record_error(py::handle context, const py::error_already_set& error) {
    if (!context.attr("error").is_none()) return;
    if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
    context.attr("error") = error.value();
}

void bind_async(py::module_& module) {
    using namespace py::literals;
    py::class_<Input>(module, "AsyncInput", py::module_local(),
                      "The part of the request's body that the view has not read.")
        .def(
            "is_ready", [](const Input& self) { return self.shared->input().is_ready(); },
            "Whether read() has data. Once false, it stays so until on_data_available.")
        .def(
            "is_finished", [](const Input& self) { return self.shared->input().is_finished(); },
            "Whether all of the body has been read.")
        .def("read", read, "size"_a = -1,
             "With a read listener, returns what has arrived. Without one, waits as a file does.");

    py::class_<Context> type(module, "AsyncContext", py::module_local(), py::dynamic_attr(),
                             "A response that stays open. Any thread may use it.");
    type.attr("__module__") = "foregate";
    type.attr("error") = py::none();
    type.def("write", write, "data"_a, "Sends bytes, and first the head, even if they are empty.")
        .def(
            "start_response",
            [](const Context& self, py::handle status, py::handle headers) {
                self.shared->respond(read_head(status, headers));
            },
            "status"_a, "headers"_a, "Replaces the head, until the first write.")
        .def(
            "complete", [](const Context& self) { self.shared->complete(); },
            "Ends the response. After the end it does nothing.")
        .def(
            "dispatch",
            [](const Context& self, std::string_view path) { self.shared->dispatch(path); },
            "path"_a, "Has the route of a path from the root answer, until the first write.")
        .def("add_listener", add_listener, py::kw_only(), "on_timeout"_a = py::none(),
             "on_error"_a = py::none(), "on_complete"_a = py::none(),
             "Each is called with the context. on_complete is called once, however it ends.")
        .def("set_read_listener", set_read_listener, "on_data_available"_a = py::none(),
             "on_all_data_read"_a = py::none(), "Reads the body without waiting, through input.")
        .def("set_write_listener", set_write_listener, "on_write_possible"_a,
             "Writes without waiting, for as long as is_ready().")
        .def(
            "is_ready", [](const Context& self) { return self.shared->is_ready(); },
            "Whether the client keeps up. Once false, it stays so until on_write_possible.")
        .def_property_readonly("input", [](const Context& self) { return Input{self.shared}; });

    module.def("start_async", start_async, "environ"_a,
               "timeout"_a = std::chrono::duration<double>(Call::default_timeout).count(),
               "Keeps the response open after the view returns, for `timeout` seconds in all; 0 is "
               "for ever.");
}

}  // namespace foregate::wsgi
