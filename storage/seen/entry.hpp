// The unit of the seen-set's store, the same in memory and on disk, and the division of keys into shards.
#pragma once

#include <bit>
#include <cstddef>

#include <filterlib/hash.hpp>

#include "storage/seen/fingerprint.hpp"

namespace forager::seen {

// The tag of a forgotten key, which hides its older entries.
constexpr Tag tombstone = max_tag + 1;
// The result of looking up a key that has no entry. Never stored.
constexpr Tag absent = max_tag + 2;

constexpr bool is_live(Tag tag, Tag floor) {
  return tag >= floor && tag <= max_tag;
}

struct Entry {
  Fingerprint key;
  Tag tag = 0;
};
static_assert(sizeof(Entry) == 16 && std::endian::native == std::endian::little);

// A shard is a range of fingerprints with its own runs. Working on one at a time bounds the time and the
// memory of every merge, and of every step in rebuilding the filter.
constexpr unsigned shard_bits = 7;
constexpr std::size_t shard_count = std::size_t{1} << shard_bits;

inline std::size_t shard_of(const Fingerprint& key) {
  return key.high() >> (64 - shard_bits);
}

// Maps a hash onto [0, size), keeping its order.
using filterlib::detail::reduce;

// How many keys ahead a batched loop prefetches.
constexpr std::size_t lookahead = 16;

}  // namespace forager::seen
