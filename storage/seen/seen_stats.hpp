// What a seen-set has answered since it was created, and the state of its filter.
#pragma once

#include <cstdint>
#include <vector>

namespace forager {

struct FilterStage {
  std::uint64_t items = 0;
  std::uint64_t capacity = 0;
  std::uint64_t bytes = 0;

  // The share of its capacity in use, from 0 to 1.
  double fill() const {
    return capacity == 0 ? 0 : static_cast<double>(items) / static_cast<double>(capacity);
  }
};

struct FilterStats {
  std::uint64_t items = 0;
  std::uint64_t bytes = 0;
  std::vector<FilterStage> stages;
  // The chance that the filter, as full as it is now, says "maybe" to a new key.
  double predicted_fpr = 0;
  // The share of all new keys so far to which it did.
  double measured_fpr = 0;
};

struct SeenStats {
  // Keys in the set now: new ones less those forgotten or expired.
  std::uint64_t keys = 0;

  // checked = new_keys + duplicates = cache_answers + filter_answers + store_answers
  std::uint64_t checked = 0;
  std::uint64_t new_keys = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t cache_answers = 0;   // Always "seen".
  std::uint64_t filter_answers = 0;  // Always "new".
  std::uint64_t store_answers = 0;   // The filter's maybes.
  // Maybes that the store proved new: keys that a Bloom filter alone would have lost.
  std::uint64_t false_positives = 0;

  FilterStats filter;
  // All three tiers. Zero when read from disk.
  std::uint64_t memory_bytes = 0;
};

}  // namespace forager
