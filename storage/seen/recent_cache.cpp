#include "storage/seen/recent_cache.hpp"

#include <algorithm>
#include <utility>

namespace forager::seen {

// CLOCK replacement: the hand passes over a key that was met again, once.
bool RecentCache::Bucket::put(std::uint64_t key_high, std::uint32_t key_low) {
  const auto advance = [this] { hand = hand + 1 == ways ? 0 : hand + 1; };
  for (; (met_again >> hand & 1U) != 0; advance()) met_again ^= 1U << hand;
  const bool was_free = std::exchange(high[hand], key_high) == 0;
  low[hand] = key_low;
  advance();
  return was_free;
}

RecentCache::RecentCache(std::size_t max_bytes) : max_buckets_(max_bytes / sizeof(Bucket)) {
  clear();
}

void RecentCache::insert(Bucket& bucket, const Fingerprint& key) {
  size_ += bucket.put(key.high(), key.low());
  // At three keys for two buckets, 1 key in 50 is in a bucket that overflows.
  if (buckets_.size() == max_buckets_ || 2 * size_ < 3 * buckets_.size()) return;
  const auto old = std::exchange(buckets_, ZeroedArray<Bucket>(std::min(2 * buckets_.size(), max_buckets_)));
  size_ = 0;
  for (const Bucket& from : old) {
    for (unsigned way = 0; way < ways; ++way) {
      if (from.high[way] != 0) size_ += buckets_[index_of(from.high[way])].put(from.high[way], from.low[way]);
    }
  }
}

void RecentCache::erase(const Fingerprint& key) {
  Bucket& bucket = buckets_[index_of(key.high())];
  const unsigned way = bucket.match(key);
  if (way == 0) return;
  bucket.high[std::countr_zero(way)] = 0;
  --size_;
}

void RecentCache::clear() {
  buckets_ = ZeroedArray<Bucket>(std::clamp<std::size_t>(max_buckets_, 1, 64));
  size_ = 0;
}

}  // namespace forager::seen
