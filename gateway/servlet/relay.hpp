#pragma once

#include <memory>

#include "foregate/gateway/io/task.hpp"

namespace foregate {

class Exchange;
class Servlet;
class ThreadPool;

/// Has `servlet` answer an exchange: on `threads`, or without them on this loop. It is the loop's
/// side of a Channel, and lasts for as long as the request is parked.
Task<> relay(Exchange& exchange, std::weak_ptr<Servlet> servlet, ThreadPool* threads);

}  // namespace foregate
