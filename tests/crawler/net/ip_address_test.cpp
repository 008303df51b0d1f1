#include "crawler/net/ip_address.hpp"

#include <string>

#include <doctest/doctest.h>

#include "base/ascii.hpp"

namespace forager {
namespace {

void check_each(std::string_view addresses, bool is_public) {
  while (!addresses.empty()) {
    const std::string text(ascii::take_until(addresses, ' '));
    CAPTURE(text);
    CHECK(IpAddress::parse(text).value().is_public() == is_public);
  }
}

TEST_CASE("the first and last address of each special IPv4 block are not public") {
  check_each(
      "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.0 127.255.255.255 "
      "169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.0 192.0.0.255 192.0.2.0 192.0.2.255 "
      "192.88.99.0 192.88.99.255 192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255 198.51.100.0 "
      "198.51.100.255 203.0.113.0 203.0.113.255 224.0.0.0 239.255.255.255 240.0.0.0 255.255.255.255",
      false);
}

TEST_CASE("their neighbours are") {
  check_each(
      "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 "
      "169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.0.3.0 192.167.255.255 192.169.0.0 198.17.255.255 "
      "198.20.0.0 198.51.101.0 203.0.112.255 203.0.114.0 223.255.255.255",
      true);
}

TEST_CASE("only global unicast IPv6 addresses are public") {
  check_each(
      ":: ::1 100::1 64:ff9b:1::1 2001::1 2001:1ff:: 2001:db8::1 3fff:fff:: 5f00::1 fc00::1 fdff::1 "
      "fe80::1 fec0::1 ff02::1",
      false);
  check_each("2001:200::1 2001:db9::1 2400::1 2a00::1 3fff:1000::", true);
}

TEST_CASE("an IPv6 address that carries an IPv4 address is judged by it") {
  check_each("::ffff:127.0.0.1 ::ffff:a00:1 ::10.0.0.1 64:ff9b::192.168.0.1 2002:7f00:1:: 2002:a9fe:1::1",
             false);
  check_each("::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::1", true);
}

TEST_CASE("addresses have one spelling") {
  CHECK(IpAddress::parse("[::ffff:127.0.0.1]") == IpAddress::parse("127.0.0.1"));
  CHECK(IpAddress::parse("::FFFF:7f00:1")->to_host() == "127.0.0.1");
  CHECK(IpAddress::parse("0:0:0:0:0:0:0:1")->to_host() == "[::1]");
  CHECK(IpAddress::parse("[::1]")->to_string() == "::1");
  for (const char* text : {"", "[]", "1.2.3", "1.2.3.256", "::1::", "example.org"}) {
    CHECK_FALSE(IpAddress::parse(text));
  }
}

TEST_CASE("localhost covers the names under it and no others") {
  for (const char* name : {"localhost", "localhost.", "app.localhost"}) CHECK(is_localhost(name));
  for (const char* name : {"", "notlocalhost", "localhost.example.org"}) CHECK_FALSE(is_localhost(name));
}

}  // namespace
}  // namespace forager
