// Seeded keys and one way to drive every kind of filter.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <filterlib/filterlib.hpp>

namespace filterlib::test {

using Hashes = std::vector<std::uint64_t>;

// Consecutive numbers, the least random keys there are. Different seeds give disjoint sets.
inline Hashes numbers(std::size_t count, std::uint64_t seed) {
  Hashes keys(count);
  std::uint64_t next = seed << 32U;
  for (std::uint64_t& key : keys) key = next++;
  return keys;
}

inline std::vector<std::string> urls(std::size_t count, std::uint64_t seed) {
  std::vector<std::string> keys(count);
  for (std::size_t i = 0; i < count; ++i)
    keys[i] = "https://example.org/" + std::to_string(seed) + "/" + std::to_string(i);
  return keys;
}

inline std::size_t positives(const Filter& filter, Keys keys) {
  std::vector<std::uint8_t> found(keys.size());
  filter.may_contain(keys, found);
  return static_cast<std::size_t>(std::ranges::count(found, 1));
}

inline bool holds_all(const Filter& filter, Keys keys) {
  return positives(filter, keys) == keys.size();
}

inline constexpr std::size_t probes = 400'000;

inline double measured_rate(const Filter& filter) {
  static const Hashes strangers = numbers(probes, 0xffffffff);
  return static_cast<double>(positives(filter, strangers)) / probes;
}

// How far a measured rate may be from the true one: four standard deviations of the sample, plus 3% for the
// difference between one filter and the average filter.
inline double tolerance(double rate) {
  return 4 * std::sqrt(rate * (1 - rate) / probes) + 0.03 * rate;
}

template <class F>
void add(F& filter, Keys keys) {
  if constexpr (std::is_same_v<F, CuckooFilter>) {
    std::vector<Outcome> outcomes(keys.size());
    filter.insert(keys, outcomes);
  } else {
    filter.insert(keys);
  }
}

template <class F>
F make(std::uint64_t capacity, double error_rate, const Hasher& hasher = {}) {
  if constexpr (std::is_same_v<F, ClassicBloom> || std::is_same_v<F, BlockedBloom>) {
    return F(capacity, error_rate, hasher);
  } else {
    return F(capacity, error_rate, {}, hasher);
  }
}

// A filter sized for exactly these keys, and holding them.
template <class F>
F filled(Keys keys, double error_rate, const Hasher& hasher = {}) {
  if constexpr (std::is_same_v<F, FuseFilter>) {
    return F(keys, error_rate, hasher);
  } else {
    F filter = make<F>(keys.size(), error_rate, hasher);
    add(filter, keys);
    return filter;
  }
}

template <class F>
std::size_t removed(F& filter, Keys keys) {
  std::vector<Removal> results(keys.size());
  filter.remove(keys, results);
  return static_cast<std::size_t>(std::ranges::count(results, Removal::removed));
}

}  // namespace filterlib::test

#define GROWING_FILTERS ScalableBloom, CountingBloom, CuckooFilter
#define MUTABLE_FILTERS ClassicBloom, BlockedBloom, DeletableBloom, GROWING_FILTERS
#define ALL_FILTERS MUTABLE_FILTERS, FuseFilter
