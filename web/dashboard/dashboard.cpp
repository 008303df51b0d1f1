#include "web/dashboard/dashboard.hpp"

#include "web/dashboard/embedded.hpp"

namespace forager {
namespace {

// Nothing inline, nothing from elsewhere, no framing, and no way to turn a string into markup.
constexpr std::string_view policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

std::string_view type_of(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "application/json";
}

http::Response file_response(std::string_view name) {
  const std::optional<std::string_view> content = embedded_file(name);
  if (!content) throw http::Refusal(404, "no such file");
  return {200,
          std::string(*content),
          type_of(name),
          {{"Content-Security-Policy", std::string(policy)}, {"Referrer-Policy", "same-origin"}}};
}

// With no `name`, the path gives it.
http::Route file_route(std::string pattern, std::string_view name) {
  const auto answer = [name](const http::Request& request) {
    return file_response(name.empty() ? request.name : name);
  };
  return {"GET", std::move(pattern), http::replying(answer), http::Runs::at_once, http::Access::open};
}

}  // namespace

std::vector<http::Route> dashboard_routes() {
  return {file_route("/", "index.html"), file_route("/assets/{name}", ""),
          file_route("/openapi.json", "openapi.json")};
}

}  // namespace forager
