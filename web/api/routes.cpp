#include "web/api/routes.hpp"

#include <algorithm>

#include "web/dashboard/dashboard.hpp"

namespace forager::api {

std::vector<http::Route> all_routes(const Backend& backend) {
  // Routes are tried in order, so the busiest come first.
  std::vector<http::Route> routes = set_routes(backend);
  std::ranges::move(crawl_routes(backend), std::back_inserter(routes));
  std::ranges::move(dashboard_routes(), std::back_inserter(routes));
  const auto healthy = [](const http::Request& /*request*/) {
    return http::Response{200, R"({"status":"ok"})"};
  };
  routes.push_back({"GET", "/healthz", http::replying(healthy), http::Runs::at_once, http::Access::open});
  return routes;
}

}  // namespace forager::api
