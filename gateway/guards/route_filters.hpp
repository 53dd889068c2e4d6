#pragma once

#include "foregate/gateway/handler.hpp"
#include "foregate/gateway/settings.hpp"
#include "foregate/protocols/http/path.hpp"

namespace foregate {

/// The filters that a route's settings ask for, outermost first. Throws SettingError.
std::vector<std::shared_ptr<Filter>> route_filters(const RouteSettings& route);

/// The glob in `deny` that `path`, or a folder above it, matches in any letter case, or null. One
/// with a slash before its end starts at the route's path. Any other may match at any depth.
/// `**/` is any number of folders, and `{a,b}` either text.
const std::string* denying_glob(const RouteSettings& route, std::string_view path);

}  // namespace foregate
