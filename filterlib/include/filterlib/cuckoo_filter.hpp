// A growing cuckoo filter (Fan, Andersen, Kaminsky and Mitzenmacher): removal and counts in about a third of
// a counting Bloom filter's memory.
//
// Later stages take wider fingerprints, so growth keeps the error rate under the one asked. A failed insert
// changes nothing. After its second copy a key is counted in a side table, so repeats cannot crowd out
// others.
//
// Remove only keys that you know were added. Removing a false positive, which includes a key that
// test_and_insert called `present` without its having been added, takes away another key's entry.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>

#include <filterlib/detail/chain.hpp>
#include <filterlib/detail/cuckoo_table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib {

struct CuckooOptions {
  // 1 to 255. Larger buckets fill further, and need wider fingerprints for the same error rate.
  unsigned bucket_size = 4;
  // 1 to 65535: how many entries an insert may move before the filter grows.
  unsigned max_iterations = 500;
  // Of the first stage: 8, 12, 16, 24 or 32, or 0 for the narrowest that meets the error rate.
  unsigned fingerprint_bits = 0;
  // The expansion is rounded up to a power of two.
  Growth growth;
};

class CuckooFilter final : public Filter {
 public:
  static constexpr Kind static_kind = Kind::cuckoo;

  // `capacity` sizes the first stage. Throws ArgumentError if no fingerprint is wide enough for the rate:
  // with the default options, below 1e-8.
  CuckooFilter(std::uint64_t capacity, double error_rate, const CuckooOptions& options = {},
               const Hasher& hasher = {});
  explicit CuckooFilter(detail::Reader& in);
  static std::uint64_t bytes_for(std::uint64_t capacity, double error_rate,
                                 const CuckooOptions& options = {});

  // Adds one more copy: `added` or `full`. The batched calls return how many keys they added.
  [[nodiscard]] Outcome insert(Key key);
  std::size_t insert(Keys keys, std::span<Outcome> outcomes);
  // Adds the key unless it seems present.
  [[nodiscard]] Outcome test_and_insert(Key key);
  std::size_t test_and_insert(Keys keys, std::span<Outcome> outcomes);

  // Removes one copy: `removed` or `absent`.
  Removal remove(Key key);
  void remove(Keys keys, std::span<Removal> results);

  bool may_contain(Key key) const override;
  void may_contain(Keys keys, std::span<std::uint8_t> results) const override;

  // Never less than the key's copies.
  std::uint64_t count(Key key) const;
  void count(Keys keys, std::span<std::uint64_t> counts) const;

  // Moves entries into the room that removals left in earlier stages, and frees the stages that this empties.
  void compact();
  // Adds the other's copies. See Growth.
  void merge(const CuckooFilter& other);

  // The totals include the side table.
  Info info() const override;
  std::uint64_t size() const;
  std::uint64_t bytes() const;
  // Of the first stage.
  std::uint64_t buckets() const { return chain_.stages.front().table.shape().buckets(); }
  // Since the last compact().
  std::uint64_t removals() const { return removals_; }

  CuckooOptions options() const;
  void set_max_bytes(std::uint64_t bytes) { chain_.plan.set_max_bytes(bytes); }
  // What the next stage would add to bytes(), whatever max_bytes says; 0 if there can be none.
  std::uint64_t next_stage_bytes() const;

 private:
  void write(detail::Writer& out) const override;
  std::uint64_t copies_in_stages(std::uint64_t digest) const;
  std::uint64_t count_digest(std::uint64_t digest) const;
  Outcome insert_digest(std::uint64_t digest, bool only_if_absent);
  std::size_t insert_all(Keys keys, std::span<Outcome> outcomes, bool only_if_absent);
  bool place(std::uint64_t digest);
  Outcome set_aside(std::uint64_t digest);
  Removal remove_digest(std::uint64_t digest);
  bool drain_last_stage();

  detail::Chain<detail::CuckooTable> chain_;
  std::unordered_map<std::uint64_t, std::uint64_t> aside_;  // Copies by digest.
  std::uint64_t removals_ = 0;
};

}  // namespace filterlib
