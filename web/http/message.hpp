// Requests and responses as routes see them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace forager::http {

struct Request {
  std::string method;
  std::string path;   // Still escaped.
  std::string query;  // Still escaped, without its question mark.
  std::string host;
  std::optional<std::string> origin;
  std::string authorization;
  std::string content_type;
  std::string body;
  // What the route's {placeholder} stood for, unescaped.
  std::string name;

  // The first query parameter called `key`, unescaped.
  std::optional<std::string> parameter(std::string_view key) const;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string_view content_type = "application/json";  // A literal.
  std::vector<std::pair<std::string, std::string>> headers;
};

// {"error": message}
Response error_response(unsigned status, std::string_view message);

// Thrown by a route to answer with error_response().
class Refusal : public Error {
 public:
  Refusal(unsigned status, const std::string& message) : Error(message), status_(status) {}
  unsigned status() const { return status_; }

 private:
  unsigned status_;
};

// Sends the response. Call it once, from any thread; if every copy is dropped first, the client gets a 500.
using Reply = std::function<void(Response)>;

}  // namespace forager::http
