#include "crawler/frontier/address_gate.hpp"

#include <algorithm>
#include <utility>

namespace forager {

AddressGate::AddressGate(const PolitenessSettings& settings, bool allow_private)
    : allow_private_(allow_private),
      most_connections_(std::uint64_t{settings.per_address} * settings.per_host),
      gap_(Instant::duration(settings.delay) / settings.per_address) {}

std::optional<IpAddress> AddressGate::choose(std::span<const IpAddress> addresses, std::size_t start,
                                             std::uint16_t port) const {
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    const IpAddress& address = addresses[(start + i) % addresses.size()];
    if (allow_private_ || address.is_public() || trusted_.contains({address, port})) return address;
  }
  return std::nullopt;
}

Instant AddressGate::book_turn(const IpAddress& address, Instant now) {
  Load& load = loads_[address];
  const Instant turn = std::max(load.next_turn, now);
  load.next_turn = turn + gap_;
  return turn;
}

bool AddressGate::enter(const IpAddress& address, HostId host) {
  Load& load = loads_[address];
  const bool room = load.connections < most_connections_;
  if (room) {
    ++load.connections;
  } else {
    load.waiting.push_back(host);
  }
  return room;
}

std::vector<HostId> AddressGate::leave(const IpAddress& address) {
  Load& load = loads_[address];
  --load.connections;
  // One for each free connection, in the order they came. The last to leave frees them all, in case those
  // before had nothing left to fetch.
  const auto free = static_cast<std::ptrdiff_t>(most_connections_ - load.connections);
  if (load.connections == 0 || std::ssize(load.waiting) <= free) return std::exchange(load.waiting, {});
  std::vector<HostId> first(load.waiting.begin(), load.waiting.begin() + free);
  load.waiting.erase(load.waiting.begin(), load.waiting.begin() + free);
  return first;
}

void AddressGate::forget_idle(Instant now) {
  std::erase_if(loads_, [now](const auto& entry) {
    return entry.second.connections == 0 && entry.second.next_turn <= now;
  });
}

}  // namespace forager
