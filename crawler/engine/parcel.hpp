// One link on its way to the node that owns its shard, with all that the owner needs to admit it.
// The encoding waits in a cluster's inbox, so it is part of that format.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "crawler/engine/outcome.hpp"

namespace forager {

struct Parcel {
  Fingerprint key;
  FoundLink link;
  Source source;
  // Empty if the parcel only tells of a shorter path to a URL that is known.
  std::string_view url;
};

using Relay = std::function<void(const Parcel&)>;

void append_parcel(std::string& out, const Parcel& parcel);
// Throws Error if `bytes` are not whole parcels.
void each_parcel(std::string_view bytes, const Relay& visit);

}  // namespace forager
