// The store's newest entries, in memory: a linear-probing table whose slots follow the order of their
// fingerprints, so that a shard is one stretch of it and comes out almost sorted. Not thread-safe.
#pragma once

#include <algorithm>
#include <vector>

#include "storage/seen/entry.hpp"
#include "storage/seen/zeroed_array.hpp"

namespace forager::seen {

class EntryTable {
 public:
  explicit EntryTable(std::size_t full_bytes);

  // The number of entries at which the table should be emptied. It takes more if it must.
  std::size_t limit() const { return limit_for(full_slots_); }
  static std::size_t limit_for(std::size_t slots) { return slots / 4 * 3; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return slots_.size() * sizeof(Entry); }

  // GCC takes a function that only prefetches for one without effect, and drops calls to it unless inlined.
  [[gnu::always_inline]] void prefetch(const Fingerprint& key) const {
    // Probes often run into the next cache line.
    const std::size_t home = reduce(key.high(), slots_.size());
    __builtin_prefetch(&slots_[home]);
    __builtin_prefetch(&slots_[std::min(home + 4, slots_.size() - 1)]);
  }

  // The key's tag, or `absent`.
  Tag find(const Fingerprint& key) const {
    const Entry& slot = slots_[index_of(key)];
    return slot.key.high() == 0 ? absent : slot.tag;
  }

  // Adds the entry or replaces its key's tag.
  void put(const Entry& entry) {
    Entry& slot = slots_[index_of(entry.key)];
    size_ += slot.key.high() == 0;
    slot = entry;
    if (size_ > grow_at_) grow();
  }

  // One shard's entries, sorted.
  std::vector<Entry> sorted(std::size_t shard) const;

  void clear();
  // Clears, and gives the memory back.
  void release();

 private:
  // The key's slot, or the free one that it would take.
  std::size_t index_of(const Fingerprint& key) const {
    std::size_t index = reduce(key.high(), slots_.size());
    while (slots_[index].key.high() != 0 && slots_[index].key != key) index = after(index);
    return index;
  }
  std::size_t after(std::size_t index) const { return index + 1 == slots_.size() ? 0 : index + 1; }
  ZeroedArray<Entry> replace_slots(std::size_t count);
  void grow();

  ZeroedArray<Entry> slots_;
  std::size_t full_slots_;
  std::size_t size_ = 0;
  std::size_t grow_at_ = 0;
};

}  // namespace forager::seen
