#include "web/http/guard.hpp"

#include "base/ascii.hpp"
#include "web/net/listener.hpp"

namespace forager::http {
namespace {

std::string_view without_port(std::string_view host) {
  return host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
}

bool is_same_origin(const Request& request) {
  // https is what the browser sees behind a proxy that ends TLS.
  return !request.origin || ascii::iequals(*request.origin, "http://" + request.host) ||
         ascii::iequals(*request.origin, "https://" + request.host);
}

std::string_view bearer_token(std::string_view authorization) {
  return ascii::iequals(ascii::take_until(authorization, ' '), "bearer") ? ascii::trim(authorization) : "";
}

}  // namespace

std::optional<Response> guard(const Request& request, std::string_view token, Access access) {
  // No browser leaves Host out.
  if (token.empty() && !request.host.empty() && !net::is_loopback(without_port(request.host))) {
    return error_response(403, "without a token, Host must be localhost or a loopback address");
  }
  if (!is_same_origin(request)) return error_response(403, "requests from another site's pages are refused");
  if (token.empty() || access == Access::open) return std::nullopt;
  if (net::token_matches(token, bearer_token(request.authorization))) return std::nullopt;
  Response response = error_response(401, "send the service's token as 'Authorization: Bearer TOKEN'");
  response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace forager::http
