#include "web/http/router.hpp"

#include <doctest/doctest.h>

namespace forager::http {
namespace {

Response answer(Request request, const std::string& token = "") {
  const auto echo = replying([](const Request& echoed) { return Response{200, echoed.name}; });
  const Router router({{"GET", "/", echo, Runs::at_once, Access::open},
                       {"GET", "/sets/{name}", echo},
                       {"DELETE", "/sets/{name}", echo},
                       {"GET", "/refused",
                        replying([](const Request& /*request*/) -> Response { throw Refusal(409, "no"); })},
                       {"GET", "/misused",
                        replying([](const Request& /*request*/) -> Response { throw UsageError("bad"); })}},
                      token);
  auto match = router.match(request);
  if (const auto* refusal = std::get_if<Response>(&match)) return *refusal;
  Response response;
  std::get<const Route*>(match)->serve(request, [&](Response given) { response = std::move(given); });
  return response;
}

TEST_CASE("a request finds its route, or hears why not") {
  CHECK(answer({"GET", "/sets/a%2Fb%20c+d"}).body == "a/b c+d");
  CHECK(answer({"HEAD", "/sets/a"}).status == 200);
  CHECK(answer({"GET", "/sets/"}).status == 404);
  CHECK(answer({"GET", "/sets/a/b"}).status == 404);
  const Response wrong = answer({"POST", "/sets/a"});
  CHECK(wrong.status == 405);
  CHECK(wrong.headers.at(0).second == "GET, DELETE");
}

TEST_CASE("what a route throws becomes JSON") {
  CHECK(answer({"GET", "/refused"}).status == 409);
  CHECK(answer({"GET", "/refused"}).body == R"({"error":"no"})");
  CHECK(answer({"GET", "/misused"}).status == 400);
}

TEST_CASE("query parameters are unescaped") {
  const Request request{.query = "a=1&url=http%3A%2F%2Fx%2F?q=a+b%2B&empty"};
  CHECK(request.parameter("url") == "http://x/?q=a b+");
  CHECK(request.parameter("empty") == "");
  CHECK_FALSE(request.parameter("u"));
}

TEST_CASE("without a token, only loopback names are served") {
  for (const char* host : {"localhost:7420", "127.0.0.1", "[::1]", "[::1]:80", ""}) {
    CAPTURE(host);
    CHECK(answer({.method = "GET", .path = "/", .host = host}).status == 200);
  }
  for (const char* host : {"other.test:7420", "localhost.other.test", "127.0.0.1.other.test:1"}) {
    CAPTURE(host);
    CHECK(answer({.method = "GET", .path = "/", .host = host}).status == 403);
  }
}

TEST_CASE("only the service's own pages may call it") {
  const auto status = [](const char* origin) {
    return answer({.method = "GET", .path = "/sets/a", .host = "localhost:7420", .origin = origin}).status;
  };
  CHECK(status("http://localhost:7420") == 200);
  for (const char* origin : {"http://localhost:8080", "http://other.test", "null", ""}) {
    CAPTURE(origin);
    CHECK(status(origin) == 403);
  }
}

TEST_CASE("with a token, any name is served to those who have it") {
  const auto status = [](const char* path, const char* authorization) {
    return answer({.method = "GET", .path = path, .host = "dedup.test", .authorization = authorization},
                  "secret")
        .status;
  };
  CHECK(status("/sets/a", "Bearer secret") == 200);
  CHECK(status("/sets/a", "bearer  secret") == 200);
  CHECK(status("/sets/a", "Bearer wrong") == 401);
  CHECK(status("/sets/a", "secret") == 401);
  CHECK(status("/missing", "") == 401);
  CHECK(status("/", "") == 200);
}

}  // namespace
}  // namespace forager::http
