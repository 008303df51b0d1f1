// Serves the dashboard. Its files hold no data, so they need no token; the page asks the user for one.
#pragma once

#include <vector>

#include "web/http/router.hpp"

namespace forager {

// /, /assets/{name} and /openapi.json.
std::vector<http::Route> dashboard_routes();

}  // namespace forager
