// Listening sockets for the HTTP and Redis servers, and the rule on who may be served.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace forager::net {

struct Address {
  std::string host;  // A numeric IPv4 or IPv6 address, without brackets.
  std::uint16_t port = 0;

  bool is_ipv6() const { return host.find(':') != std::string::npos; }
  // "127.0.0.1:7420" or "[::1]:7420"
  std::string text() const;
  bool operator==(const Address& other) const = default;
};

// Reads HOST:PORT, [IPV6]:PORT, a lone port or :PORT (both on loopback), or a lone host (on `default_port`).
// HOST is an IP address or localhost; port 0 asks for any free one. Gives nothing for "off". Throws
// UsageError.
std::optional<Address> parse_address(std::string_view text, std::uint16_t default_port);

// Whether `host` is localhost or a loopback address, with or without brackets. Looks nothing up.
bool is_loopback(std::string_view host);

// Throws UsageError if other machines could reach `address` and `token` is empty.
void require_token_off_loopback(const Address& address, std::string_view token);

// Takes a time that tells nothing about `token`.
bool token_matches(std::string_view token, std::string_view offered);

// A bound, listening, non-blocking socket.
struct Listener {
  Descriptor socket;
  Address address;  // With the port that was really bound.
};

enum class IfTaken : std::uint8_t { fail, use_another_port };

// Applies require_token_off_loopback before it binds. Throws Error.
Listener listen_on(const Address& address, std::string_view token, IfTaken if_taken = IfTaken::fail);

}  // namespace forager::net
