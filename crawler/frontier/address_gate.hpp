// Which IP addresses may be contacted, and the looser limit that hosts on one address share.
//
// An address takes the load of `per_address` hosts: that many times their connections, at that fraction of
// their delay. A lone host therefore never meets the limit. Not thread-safe; Frontier does the locking.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "config/crawl_settings.hpp"
#include "crawler/net/ip_address.hpp"
#include "storage/crawl/records.hpp"

namespace forager {

class AddressGate {
 public:
  AddressGate(const PolitenessSettings& settings, bool allow_private);

  // Permits an endpoint that is not public.
  void trust(const Endpoint& endpoint) { trusted_.insert(endpoint); }
  // The first permitted address, counting round from `start`.
  std::optional<IpAddress> choose(std::span<const IpAddress> addresses, std::size_t start,
                                  std::uint16_t port) const;

  // Books the address's next free start, which is `now` or later.
  Instant book_turn(const IpAddress& address, Instant now);
  // Takes a connection, or else lists the host as waiting for one.
  bool enter(const IpAddress& address, HostId host);
  // Gives one back, and returns the hosts that were waiting.
  std::vector<HostId> leave(const IpAddress& address);

  void forget_idle(Instant now);

 private:
  struct Load {
    std::uint64_t connections = 0;
    Instant next_turn;
    std::vector<HostId> waiting;
  };

  bool allow_private_;
  std::uint64_t most_connections_;
  Instant::duration gap_;
  std::unordered_set<Endpoint, AddressHash> trusted_;
  std::unordered_map<IpAddress, Load, AddressHash> loads_;
};

}  // namespace forager
