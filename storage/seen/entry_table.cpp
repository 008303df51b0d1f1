#include "storage/seen/entry_table.hpp"

#include <algorithm>
#include <utility>

namespace forager::seen {
namespace {

constexpr std::size_t min_slots = 256;

}  // namespace

EntryTable::EntryTable(std::size_t full_bytes)
    : full_slots_(std::max(full_bytes / sizeof(Entry), min_slots)) {
  release();
}

std::vector<Entry> EntryTable::sorted(std::size_t shard) const {
  const std::uint64_t first_hash = std::uint64_t{shard} << (64 - shard_bits);
  std::size_t index = reduce(first_hash, slots_.size());
  const std::size_t homes = reduce(first_hash | ~0ULL >> shard_bits, slots_.size()) - index + 1;
  std::vector<Entry> entries;
  entries.reserve(std::min(homes, size_));
  // Entries pushed past the shard's last home slot lie before the next free one.
  for (std::size_t step = 0; step < slots_.size(); ++step, index = after(index)) {
    const Entry& entry = slots_[index];
    if (entry.key.high() == 0) {
      if (step >= homes) break;
    } else if (shard_of(entry.key) == shard) {
      // Insertion sort, as an entry is out of place only within its cluster.
      entries.push_back(entry);
      auto place = entries.end() - 1;
      for (; place != entries.begin() && entry.key < place[-1].key; --place) *place = place[-1];
      *place = entry;
    }
  }
  return entries;
}

void EntryTable::clear() {
  size_ = 0;
  replace_slots(std::min(slots_.size(), full_slots_));
}

void EntryTable::release() {
  size_ = 0;
  replace_slots(min_slots);
}

ZeroedArray<Entry> EntryTable::replace_slots(std::size_t count) {
  // The slack above limit() takes what arrives between two flushes.
  grow_at_ = count < full_slots_ ? limit_for(count) : count / 10 * 9;
  return std::exchange(slots_, ZeroedArray<Entry>(count));
}

void EntryTable::grow() {
  const std::size_t count = slots_.size();
  for (const Entry& entry :
       replace_slots(count < full_slots_ ? std::min(2 * count, full_slots_) : count / 2 * 3)) {
    if (entry.key.high() != 0) slots_[index_of(entry.key)] = entry;
  }
}

}  // namespace forager::seen
