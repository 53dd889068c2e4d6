// Handlers and filters from plain functions. One function serves every loop or thread at once.
#pragma once

#include <functional>

#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/servlet/call.hpp"

namespace foregate {

/// Runs on a loop, and awaits the exchange. It is destroyed where it waits if a deadline passes.
std::shared_ptr<Handler> coroutine_handler(std::function<Task<>(Exchange&)> function);

/// Runs on a loop, as its listeners do, so none of them may block.
std::shared_ptr<Handler> callback_handler(std::function<void(Call&)> function);

/// Runs on one of the worker's `threads`, as its listeners do. Further requests queue.
std::shared_ptr<Handler> blocking_handler(std::function<void(Call&)> function);

/// Runs on a loop, before a handler of any kind: it awaits `next.handle(exchange)`, or answers.
std::shared_ptr<Filter> make_filter(std::function<Task<>(Exchange&, Handler& next)> function);

}  // namespace foregate
