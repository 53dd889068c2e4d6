#pragma once

#include "foregate/adapters/backend.hpp"
#include "foregate/adapters/script_runner.hpp"

namespace foregate::fastcgi {

class Pool;

/// Fronts `pool`, or without one the addresses that are the target.
std::shared_ptr<ScriptRunner> make_runner(const BackendSpec& spec, std::unique_ptr<Pool> pool);
/// Fronts workers that already run. The target is their addresses.
std::shared_ptr<Handler> make_handler(const BackendSpec& spec);
/// Fronts a program that the supervisor preforks. The target is the words of its command.
std::shared_ptr<Handler> make_pool_handler(const BackendSpec& spec);

}  // namespace foregate::fastcgi
