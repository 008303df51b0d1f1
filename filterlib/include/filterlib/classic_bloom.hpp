// Bloom's original filter: the least memory of the fixed-size kinds that take keys one by one, at the price
// of k cache misses a key.
#pragma once

#include <cstdint>
#include <span>

#include <filterlib/detail/bit_table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib {

class ClassicBloom final : public Filter {
 public:
  static constexpr Kind static_kind = Kind::classic;

  // Keys past the capacity are accepted, and raise the error rate.
  ClassicBloom(std::uint64_t capacity, double error_rate, const Hasher& hasher = {});
  // As in `ClassicBloom(BloomShape{.bits = 1000, .hashes = 7})`.
  explicit ClassicBloom(BloomShape shape, const Hasher& hasher = {});
  explicit ClassicBloom(detail::Reader& in);
  static std::uint64_t bytes_for(std::uint64_t capacity, double error_rate);

  void insert(Key key);
  void insert(Keys keys);
  bool may_contain(Key key) const override;
  void may_contain(Keys keys, std::span<std::uint8_t> results) const override;

  void clear() { table_.bits().clear(); }
  // Adds the keys of a filter of the same shape and hasher.
  void merge(const ClassicBloom& other);

  BloomShape shape() const { return table_.shape(); }
  // These two read the whole table: the number of distinct keys is estimated from the bits set.
  std::uint64_t estimated_count() const { return info().items; }
  Info info() const override { return table_.info(); }

 private:
  void write(detail::Writer& out) const override { table_.write(out); }
  void insert_digest(std::uint64_t digest);

  detail::BitTable table_;
};

}  // namespace filterlib
