// A Bloom filter with removal but no counters (Rothenberg, Macapuna, Verdi and Magalhaes). One extra bit for
// each region of the table records whether two insertions ever met there. A bit in any other region belongs
// to one key, and clearing it removes that key.
//
// A key with no such bit is `retained`. That is so for any key inserted twice, and for more keys as others
// come and go, since a region never forgets. Remove only keys that you know you inserted: removing a false
// positive may clear another key's bit.
#pragma once

#include <cstdint>
#include <span>

#include <filterlib/detail/bit_table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib {

struct DeletableOptions {
  // A power of two up to 65536. Smaller regions take more memory and let more keys be removed.
  unsigned region_bits = 4;
};

class DeletableBloom final : public Filter {
 public:
  static constexpr Kind static_kind = Kind::deletable;

  // Keys past the capacity are accepted, and raise the error rate.
  DeletableBloom(std::uint64_t capacity, double error_rate, DeletableOptions options = {},
                 const Hasher& hasher = {});
  explicit DeletableBloom(detail::Reader& in);
  static std::uint64_t bytes_for(std::uint64_t capacity, double error_rate, DeletableOptions options = {});

  void insert(Key key);
  void insert(Keys keys);
  Removal remove(Key key);
  void remove(Keys keys, std::span<Removal> results);
  bool may_contain(Key key) const override;
  void may_contain(Keys keys, std::span<std::uint8_t> results) const override;

  // Adds the keys of a filter made with the same arguments.
  void merge(const DeletableBloom& other);

  // Reads the whole table: `items` is estimated from the bits set, some of which removed keys leave behind.
  Info info() const override;

 private:
  void write(detail::Writer& out) const override;
  void prefetch(std::uint64_t digest) const;
  void insert_digest(std::uint64_t digest);
  Removal remove_digest(std::uint64_t digest);

  unsigned region_shift_;
  detail::BitTable table_;
  detail::Table collided_;
};

}  // namespace filterlib
