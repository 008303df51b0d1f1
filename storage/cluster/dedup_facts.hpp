// Seen-set figures as rows of `facts`, in a form that can be summed over nodes. Those named "dedup.*" count
// answers for good. Those named "filter.*" describe a node's filters, and hold only while it has a lease.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "storage/seen/seen_stats.hpp"

namespace forager::cluster {

using Facts = std::map<std::string, std::int64_t>;

Facts to_facts(const SeenStats& stats);
SeenStats from_facts(Facts sums);

}  // namespace forager::cluster
