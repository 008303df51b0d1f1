#include "web/net/listener.hpp"

#include <array>
#include <cerrno>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include "base/ascii.hpp"
#include "base/error.hpp"

namespace forager::net {
namespace {

union SocketAddress {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

std::optional<SocketAddress> socket_address(std::string_view host, std::uint16_t port) {
  if (host.find('\0') != std::string_view::npos) return std::nullopt;
  const std::string name(host);
  if (in_addr v4{}; ::inet_pton(AF_INET, name.c_str(), &v4) == 1) {
    return SocketAddress{.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = v4}};
  }
  if (in6_addr v6{}; ::inet_pton(AF_INET6, name.c_str(), &v6) == 1) {
    return SocketAddress{.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = v6}};
  }
  return std::nullopt;
}

std::string_view without_brackets(std::string_view host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

// Gives nothing if the port is taken.
std::optional<Listener> try_to_listen(Address address) {
  SocketAddress local = socket_address(address.host, address.port).value();
  socklen_t size = address.is_ipv6() ? sizeof(local.v6) : sizeof(local.v4);
  Descriptor socket(::socket(local.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int yes = 1;
  if (!socket || ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) != 0 ||
      ::bind(socket.get(), &local.any, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), &local.any, &size) != 0) {
    if (errno == EADDRINUSE) return std::nullopt;
    throw_errno("cannot listen on " + address.text());
  }
  address.port = ntohs(address.is_ipv6() ? local.v6.sin6_port : local.v4.sin_port);
  return Listener{std::move(socket), std::move(address)};
}

std::array<unsigned char, SHA256_DIGEST_LENGTH> digest_of(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return digest;
}

}  // namespace

std::string Address::text() const {
  return is_ipv6() ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::optional<Address> parse_address(std::string_view text, std::uint16_t default_port) {
  text = ascii::trim(text);
  if (text.empty() || ascii::iequals(text, "off") || ascii::iequals(text, "false")) return std::nullopt;
  std::string_view host = text;
  std::optional<std::uint16_t> port = default_port;
  const std::size_t colon = text.rfind(':');
  if (std::ranges::all_of(text, ascii::is_digit)) {
    host = "";
    port = ascii::to_number<std::uint16_t>(text);
  } else if (colon != std::string_view::npos && (colon == text.find(':') || text[colon - 1] == ']')) {
    host = text.substr(0, colon);
    port = ascii::to_number<std::uint16_t>(text.substr(colon + 1));
  }
  host = host.empty() || ascii::iequals(host, "localhost") ? "127.0.0.1" : without_brackets(host);
  if (!port || !socket_address(host, *port)) {
    throw UsageError(fmt::format(
        "'{}' is not an address to listen on; give an IP address or localhost and a port up to 65535, as in "
        "127.0.0.1:{}",
        text, default_port));
  }
  return Address{std::string(host), *port};
}

bool is_loopback(std::string_view host) {
  if (ascii::iequals(host, "localhost")) return true;
  const std::optional<SocketAddress> address = socket_address(without_brackets(host), 0);
  if (!address) return false;
  if (address->any.sa_family == AF_INET) return ntohl(address->v4.sin_addr.s_addr) >> 24U == IN_LOOPBACKNET;
  const in6_addr& v6 = address->v6.sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == IN_LOOPBACKNET);
}

void require_token_off_loopback(const Address& address, std::string_view token) {
  if (is_loopback(address.host) || !token.empty()) return;
  throw UsageError(
      fmt::format("other machines can reach {}, so it needs a token: set service.token or FORAGER_TOKEN",
                  address.text()));
}

bool token_matches(std::string_view token, std::string_view offered) {
  // Digests have one length, so the comparison cannot give away the token's.
  return CRYPTO_memcmp(digest_of(token).data(), digest_of(offered).data(), SHA256_DIGEST_LENGTH) == 0;
}

Listener listen_on(const Address& address, std::string_view token, IfTaken if_taken) {
  require_token_off_loopback(address, token);
  std::optional<Listener> listener = try_to_listen(address);
  if (if_taken == IfTaken::use_another_port) {
    // The next few ports are easier to remember than one that the system picks.
    for (int step = 1; !listener && step <= 10; ++step) {
      listener =
          try_to_listen({address.host, static_cast<std::uint16_t>(step < 10 ? address.port + step : 0)});
    }
  }
  if (!listener) throw Error(fmt::format("cannot listen on {}: the port is already in use", address.text()));
  return std::move(*listener);
}

}  // namespace forager::net
