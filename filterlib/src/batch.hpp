// The loops behind every batched call.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <filterlib/error.hpp>
#include <filterlib/hash.hpp>

namespace filterlib::detail {

using Digests = std::span<const std::uint64_t>;

inline constexpr std::size_t chunk_size = 256;

inline void require_results(const Keys& keys, std::size_t results) {
  if (results != keys.size()) throw ArgumentError("a batch needs exactly one result for each key");
}

// Calls visit(digests, index of the first) for each run of up to chunk_size keys.
template <class Visit>
void for_each_chunk(const Hasher& hasher, const Keys& keys, Visit visit) {
  std::array<std::uint64_t, chunk_size> buffer;
  for (std::size_t first = 0; first < keys.size(); first += chunk_size) {
    const auto digests = std::span(buffer).first(std::min(chunk_size, keys.size() - first));
    hasher.digest(keys, first, digests);
    visit(Digests(digests), first);
  }
}

}  // namespace filterlib::detail
