// One table of a cuckoo filter: buckets of packed fingerprints, in which zero is an empty slot.
//
// A filter's tables nest. A later one appends bits to the first one's bucket numbers and fingerprints, and
// the other bucket of a fingerprint depends only on the bits that all tables keep. So two keys that look
// alike in one table look alike in every earlier one, and an entry can be moved to an earlier table without
// its key.
#pragma once

#include <cstdint>
#include <optional>

#include <filterlib/detail/growth_plan.hpp>
#include <filterlib/detail/table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib::detail {

struct CuckooShape {
  // The same in all of a filter's tables.
  std::uint64_t first_buckets = 1;
  unsigned first_bits = 8;
  unsigned bucket_size = 4;
  unsigned max_iterations = 1;
  // This table's own.
  unsigned doublings = 0;
  unsigned bits = 8;
  std::uint64_t max_items = 0;  // More would not fit, or would pass the table's share of the error rate.

  // With `bits` 0, picks the narrowest fingerprint that meets the rate.
  static CuckooShape fit(const Target& target, unsigned bucket_size, unsigned max_iterations, unsigned bits);
  CuckooShape next(const Target& target, std::uint64_t factor) const;

  std::uint64_t buckets() const { return first_buckets << doublings; }
  std::uint64_t slots() const { return buckets() * bucket_size; }
  // Slots are read as 64-bit words, so the last is followed by padding.
  std::uint64_t bytes() const { return (slots() * bits + 7) / 8 + 8; }
  double error_rate(std::uint64_t items) const;
  bool operator==(const CuckooShape& other) const = default;
};

class CuckooTable {
 public:
  // A fingerprint and the two buckets that may hold it.
  struct Entry {
    std::uint64_t bucket;
    std::uint64_t other_bucket;
    std::uint32_t fingerprint;
  };

  explicit CuckooTable(const CuckooShape& shape);
  explicit CuckooTable(Reader& in);
  void write(Writer& out) const;
  bool absorb(const CuckooTable& other);
  StageInfo info(std::uint64_t capacity, std::uint64_t items) const;
  const CuckooShape& shape() const { return shape_; }
  // Reads the whole table.
  std::uint64_t count_entries() const;

  Entry locate(std::uint64_t digest) const;
  // What a slot of `source`, this table or a later one, would be here. Nothing if the slot is empty.
  std::optional<Entry> adopt(const CuckooTable& source, std::uint64_t slot) const;

  void prefetch(std::uint64_t digest) const;
  unsigned count(const Entry& entry) const;
  bool erase(const Entry& entry);
  void erase_slot(std::uint64_t slot) { exchange(slot, 0); }
  // Uses a free slot in one of the entry's buckets.
  bool place(const Entry& entry);
  // Also moves other entries aside. If that fails they are all moved back.
  bool force(const Entry& entry);

 private:
  // Constants for comparing all the fingerprints in a word at once.
  struct Lanes {
    explicit Lanes(const CuckooShape& shape);
    unsigned count;
    std::uint64_t lowest = 0;  // The lowest bit of each lane.
    std::uint64_t highest;
  };

  Entry entry_at(std::uint64_t bucket, std::uint32_t fingerprint) const;
  void prefetch_bucket(std::uint64_t bucket) const;
  std::uint64_t word_at(std::uint64_t slot) const;
  std::uint32_t get(std::uint64_t slot) const;
  std::uint32_t exchange(std::uint64_t slot, std::uint32_t fingerprint);
  std::uint64_t matches(std::uint64_t bucket, unsigned first, std::uint32_t fingerprint) const;
  unsigned count_in(std::uint64_t bucket, std::uint32_t fingerprint) const;
  bool replace_in(std::uint64_t bucket, std::uint32_t old, std::uint32_t fingerprint);
  bool step_aside(std::uint64_t bucket, std::uint32_t fingerprint);

  CuckooShape shape_;
  Lanes lanes_{shape_};
  Table slots_;
};

}  // namespace filterlib::detail
