#pragma once

#include "foregate/adapters/wsgi/environ.hpp"
#include "foregate/adapters/wsgi/input.hpp"

namespace foregate::wsgi {

/// A WSGI callable, as Python threads see it. It needs the GIL, also to be destroyed.
class Application final : public Servlet {
public:
    /// Adds to `module` what apps are given, and `start_async`. Call it once, first.
    static void bind(py::module_& module);

    Application(py::object callable, const ServerSettings& settings)
        : callable_(std::move(callable)), environ_(settings) {}

    /// Whatever the app raises is a logged 500.
    void serve(std::shared_ptr<Channel> channel) override;

private:
    py::object callable_;
    EnvironMaker environ_;
    InputMaker input_;
};

}  // namespace foregate::wsgi
