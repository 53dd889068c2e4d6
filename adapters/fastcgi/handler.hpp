#pragma once

#include "foregate/adapters/backend.hpp"

namespace foregate::fastcgi {

/// Fronts workers that already run. The target is their addresses.
std::shared_ptr<Handler> make_handler(const BackendSpec& spec);
/// Fronts a program that the supervisor preforks. The target is the words of its command.
std::shared_ptr<Handler> make_pool_handler(const BackendSpec& spec);

}  // namespace foregate::fastcgi
