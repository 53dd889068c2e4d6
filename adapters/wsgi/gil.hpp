// A view that is stuck may outlive its interpreter. Before 3.14, Python ends a thread that wants
// the GIL after that with pthread_exit, whose unwinding would run our destructors without the GIL,
// or meet a noexcept one and abort the process. So such a thread stops where it is, as in 3.14.
#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

namespace foregate::wsgi {

/// Calls a function of Python's C API that may take the GIL. It never returns once Python has
/// ended.
auto call_python(auto function, auto... arguments) noexcept {
    try {
        return function(arguments...);
    } catch (...) {  // C throws nothing, so this is pthread_exit.
        for (;;) ::pause();
    }
}

/// Holds the GIL, on a thread that may be new to Python.
class WithGil {
public:
    WithGil() : state_(call_python(PyGILState_Ensure)) {}
    WithGil(const WithGil&) = delete;
    WithGil& operator=(const WithGil&) = delete;
    ~WithGil() { call_python(PyGILState_Release, state_); }

private:
    PyGILState_STATE state_;
};

/// Lets go of the GIL.
class WithoutGil {
public:
    WithoutGil() : state_(PyEval_SaveThread()) {}
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil() { call_python(PyEval_RestoreThread, state_); }

private:
    PyThreadState* state_;
};

/// Owns what `function` returns, or throws what it has raised. It is null at an iterator's end.
pybind11::object call_app(auto function, auto... arguments) {
    PyObject* result = call_python(function, arguments...);
    if (result == nullptr && PyErr_Occurred() != nullptr) throw pybind11::error_already_set();
    return pybind11::reinterpret_steal<pybind11::object>(result);
}

}  // namespace foregate::wsgi
