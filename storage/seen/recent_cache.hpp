// The first tier: an exact cache of recent fingerprints, one cache line for each look-up. It starts small
// and grows to its limit; after that a key that is never met again makes way first. Not thread-safe.
#pragma once

#include <array>
#include <cstdint>

#include "storage/seen/entry.hpp"
#include "storage/seen/zeroed_array.hpp"

namespace forager::seen {

class RecentCache {
 public:
  explicit RecentCache(std::size_t max_bytes);

  [[gnu::always_inline]] void prefetch(const Fingerprint& key) const {
    __builtin_prefetch(&buckets_[index_of(key.high())]);
  }

  // Whether the key was there. It is there afterwards, unless the cache is off.
  bool test_and_insert(const Fingerprint& key) {
    Bucket& bucket = buckets_[index_of(key.high())];
    if (const unsigned way = bucket.match(key); way != 0) {
      // Hot lines stay clean, so that cores can share them.
      if ((bucket.met_again & way) == 0) bucket.met_again |= way;
      return true;
    }
    if (max_buckets_ != 0) insert(bucket, key);
    return false;
  }

  void erase(const Fingerprint& key);
  // Also gives the memory back.
  void clear();
  std::size_t bytes() const { return buckets_.size() * sizeof(Bucket); }

 private:
  static constexpr unsigned ways = 5;

  struct alignas(64) Bucket {
    std::array<std::uint64_t, ways> high{};
    std::array<std::uint32_t, ways> low{};
    std::uint8_t met_again = 0;  // A bit for each way.
    std::uint8_t hand = 0;

    // The bit of the way that holds the key, or zero. Which way that is cannot be predicted: no branches.
    unsigned match(const Fingerprint& key) const {
      unsigned bits = 0;
#pragma GCC unroll 5
      for (unsigned way = 0; way < ways; ++way) {
        bits |= static_cast<unsigned>(((high[way] ^ key.high()) | (low[way] ^ key.low())) == 0) << way;
      }
      return bits;
    }
    // False if it pushed another key out.
    bool put(std::uint64_t key_high, std::uint32_t key_low);
  };

  std::size_t index_of(std::uint64_t high) const { return reduce(high, buckets_.size()); }
  void insert(Bucket& bucket, const Fingerprint& key);

  ZeroedArray<Bucket> buckets_;
  std::size_t max_buckets_;
  std::size_t size_ = 0;
};

}  // namespace forager::seen
