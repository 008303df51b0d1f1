#include "web/net/listener.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"

namespace forager::net {
namespace {

std::string parsed(std::string_view text) {
  const std::optional<Address> address = parse_address(text, 7420);
  return address ? address->text() : "off";
}

TEST_CASE("addresses are read as people write them") {
  CHECK(parsed("127.0.0.1:80") == "127.0.0.1:80");
  CHECK(parsed("8080") == "127.0.0.1:8080");
  CHECK(parsed(":8080") == "127.0.0.1:8080");
  CHECK(parsed(" LocalHost:0 ") == "127.0.0.1:0");
  CHECK(parsed("0.0.0.0") == "0.0.0.0:7420");
  CHECK(parsed("[::1]:81") == "[::1]:81");
  CHECK(parsed("[::1]") == "[::1]:7420");
  CHECK(parsed("::") == "[::]:7420");
  CHECK(parsed("off") == "off");
  for (const char* bad :
       {"65536", "127.0.0.1:", "127.0.0.1:-1", "example.test:80", "[::1", "http://[::1]:80"}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(parsed(bad), UsageError);
  }
}

TEST_CASE("only loopback may be served without a token") {
  for (const char* host : {"127.0.0.1", "127.9.9.9", "::1", "[::1]", "::ffff:127.0.0.1", "localhost"}) {
    CAPTURE(host);
    CHECK_NOTHROW(require_token_off_loopback({host, 1}, ""));
  }
  for (const char* host : {"0.0.0.0", "::", "192.0.2.1", "::ffff:192.0.2.1", "127.0.0.1.example.test", ""}) {
    CAPTURE(host);
    CHECK_THROWS_AS(require_token_off_loopback({host, 1}, ""), UsageError);
    CHECK_NOTHROW(require_token_off_loopback({host, 1}, "secret"));
  }
}

TEST_CASE("a token matches only itself") {
  CHECK(token_matches("secret", "secret"));
  for (const char* wrong : {"", "secre", "secrets", "Secret"}) CHECK_FALSE(token_matches("secret", wrong));
}

TEST_CASE("a taken port fails, unless it may move") {
  const Listener first = listen_on({"127.0.0.1", 0}, "");
  REQUIRE(first.address.port != 0);
  CHECK_THROWS_AS(listen_on(first.address, ""), Error);
  CHECK(listen_on(first.address, "", IfTaken::use_another_port).address.port != first.address.port);
}

}  // namespace
}  // namespace forager::net
