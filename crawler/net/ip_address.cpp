#include "crawler/net/ip_address.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include <arpa/inet.h>

namespace forager {
namespace {

constexpr std::array<std::uint8_t, 12> v4_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

// The leading bits of a block of addresses.
struct Block {
  std::array<std::uint8_t, 12> start;
  std::size_t bits;

  bool holds(std::span<const std::uint8_t> address) const {
    const std::size_t whole = bits / 8;
    if (!std::equal(start.begin(), start.begin() + whole, address.begin())) return false;
    return bits % 8 == 0 || (start.at(whole) ^ address[whole]) >> (8 - bits % 8) == 0;
  }
};

// IANA's special-purpose registries, with multicast and the reserved space.
constexpr auto special_v4 = std::to_array<Block>({
    {{0}, 8},
    {{10}, 8},
    {{100, 64}, 10},
    {{127}, 8},
    {{169, 254}, 16},
    {{172, 16}, 12},
    {{192, 0, 0}, 24},
    {{192, 0, 2}, 24},
    {{192, 88, 99}, 24},
    {{192, 168}, 16},
    {{198, 18}, 15},
    {{198, 51, 100}, 24},
    {{203, 0, 113}, 24},
    {{224}, 3},
});
constexpr Block global_v6{{0x20}, 3};
constexpr auto special_v6 = std::to_array<Block>({
    {{0x20, 0x01, 0x00}, 23},
    {{0x20, 0x01, 0x0D, 0xB8}, 32},
    {{0x3F, 0xFF, 0x00}, 20},
});
constexpr Block nat64{{0x00, 0x64, 0xFF, 0x9B}, 96};
constexpr Block six_to_four{{0x20, 0x02}, 16};

bool in_none(std::span<const Block> blocks, std::span<const std::uint8_t> address) {
  return std::ranges::none_of(blocks, [&](const Block& block) { return block.holds(address); });
}

}  // namespace

IpAddress IpAddress::v4(const void* four_bytes) {
  IpAddress address;
  std::ranges::copy(v4_prefix, address.bytes_.begin());
  std::memcpy(&address.bytes_[v4_prefix.size()], four_bytes, 4);
  return address;
}

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string terminated(text);
  IpAddress address;
  if (::inet_pton(AF_INET6, terminated.c_str(), address.bytes_.data()) == 1) return address;
  in_addr four{};
  if (::inet_pton(AF_INET, terminated.c_str(), &four) == 1) return v4(&four);
  return std::nullopt;
}

std::optional<IpAddress> IpAddress::from(const sockaddr& address) {
  if (address.sa_family == AF_INET) return v4(&reinterpret_cast<const sockaddr_in&>(address).sin_addr);
  if (address.sa_family != AF_INET6) return std::nullopt;
  IpAddress six;
  std::memcpy(six.bytes_.data(), &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr,
              six.bytes_.size());
  return six;
}

std::array<IpAddress, 2> IpAddress::localhost() {
  return {*parse("127.0.0.1"), *parse("::1")};
}

bool IpAddress::is_v4() const {
  return std::equal(v4_prefix.begin(), v4_prefix.end(), bytes_.begin());
}

bool IpAddress::is_public() const {
  const std::span all(bytes_);
  if (is_v4() || nat64.holds(all)) return in_none(special_v4, all.subspan(12));
  if (six_to_four.holds(all)) return in_none(special_v4, all.subspan(2));
  return global_v6.holds(all) && in_none(special_v6, all);
}

std::string IpAddress::to_string() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes_.at(is_v4() ? v4_prefix.size() : 0), text.data(),
              text.size());
  return text.data();
}

std::string IpAddress::to_host() const {
  return is_v4() ? to_string() : '[' + to_string() + ']';
}

bool is_localhost(std::string_view hostname) {
  if (hostname.ends_with('.')) hostname.remove_suffix(1);
  return hostname == "localhost" || hostname.ends_with(".localhost");
}

}  // namespace forager
