// Arithmetic that several filters share.
#pragma once

#include <cstdint>
#include <sstream>
#include <string_view>
#include <vector>

#include <filterlib/filter.hpp>

namespace filterlib::detail {

// The least size for which `enough` holds. It must hold for every larger size too.
template <class Enough>
std::uint64_t least_size(Enough enough) {
  constexpr std::uint64_t beyond_any_memory = 1ULL << 52U;
  std::uint64_t high = 1;
  while (high < beyond_any_memory && !enough(high)) high *= 2;
  std::uint64_t low = high / 2;
  while (high - low > 1) {
    const std::uint64_t middle = low + (high - low) / 2;
    (enough(middle) ? high : low) = middle;
  }
  return high;
}

// The error rate of a Bloom filter cut into blocks of `lanes` lanes with `lane_cells` cells each, when the
// average block holds `load` keys. Crowded blocks err the most, so the classic formula would be too low.
double blocked_error_rate(double load, unsigned lanes, unsigned lane_cells);

// The expected share of `cells` that are set once `items` keys have each set `probes` of them.
double expected_fill(std::uint64_t items, unsigned probes, std::uint64_t cells);
// The inverse: how many keys it takes to set `ones` cells (Swamidass and Baldi).
std::uint64_t estimate_items(std::uint64_t ones, unsigned probes, std::uint64_t cells);

Info summarize(double error_rate, std::vector<StageInfo> stages);

// Throws ArgumentError, naming the property, if two filters to merge differ in it.
template <class T>
void require_same(std::string_view property, const T& ours, const T& theirs) {
  if (ours == theirs) return;
  std::ostringstream message;
  message << "cannot merge filters that differ in " << property << ": " << ours << " and " << theirs;
  throw ArgumentError(message.str());
}

[[noreturn]] void throw_full();

}  // namespace filterlib::detail
