// The fastest filter for a set of known size: each key lives in one cache line. It takes a little more memory
// than a classic Bloom filter (5% at an error rate of 1%, and more at lower rates).
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <filterlib/detail/block_table.hpp>
#include <filterlib/detail/growth_plan.hpp>
#include <filterlib/filter.hpp>

namespace filterlib {

// "avx512", "avx2" or "portable": chosen at run time, and all set the same bits.
std::string_view instruction_set();

class BlockedBloom final : public Filter {
 public:
  static constexpr Kind static_kind = Kind::blocked;

  // Keys past the capacity are accepted, and raise the error rate.
  BlockedBloom(std::uint64_t capacity, double error_rate, const Hasher& hasher = {});
  explicit BlockedBloom(detail::Reader& in);
  static std::uint64_t bytes_for(std::uint64_t capacity, double error_rate);

  void insert(Key key) { table_.set(hasher().digest(key)); }
  void insert(Keys keys);
  bool may_contain(Key key) const override { return table_.test(hasher().digest(key)); }
  void may_contain(Keys keys, std::span<std::uint8_t> results) const override;

  void clear() { table_.bits().clear(); }
  // Adds the keys of a filter of the same size and hasher.
  void merge(const BlockedBloom& other);

  // These two read the whole table: the number of distinct keys is estimated from the bits set.
  std::uint64_t estimated_count() const { return info().items; }
  Info info() const override;

 private:
  void write(detail::Writer& out) const override;

  detail::Target target_;
  detail::BlockTable table_;
};

}  // namespace filterlib
