// The bits of a classic Bloom filter, in which a digest picks its bits anywhere.
#pragma once

#include <bit>
#include <cstdint>

#include <filterlib/detail/growth_plan.hpp>
#include <filterlib/detail/table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib {

struct BloomShape {
  std::uint64_t bits = 0;  // m
  unsigned hashes = 0;     // k, from 1 to 64

  // m = -n ln p / (ln 2)^2 and k = (m / n) ln 2.
  static BloomShape fit(std::uint64_t capacity, double error_rate);
  std::uint64_t bytes() const { return (bits + 63) / 64 * 8; }
  // (1 - e^(-kn/m))^k.
  double error_rate(std::uint64_t items) const;
};

namespace detail {

class BitTable {
 public:
  BitTable(std::uint64_t capacity, double error_rate);
  explicit BitTable(BloomShape shape);
  explicit BitTable(Reader& in);
  void write(Writer& out) const;
  void require_mergeable(const BitTable& other) const;
  Info info() const;

  const BloomShape& shape() const { return shape_; }
  Table& bits() { return bits_; }
  const Table& bits() const { return bits_; }

  // Double hashing (Kirsch and Mitzenmacher). Each sum is scrambled before it is scaled: otherwise keys with
  // nearly the same start and step would share all their bits, and a small filter would miss a low rate.
  template <class Visit>
  void for_each_bit(std::uint64_t digest, Visit visit) const {
    const BloomShape shape = shape_;
    const std::uint64_t step = std::rotl(digest, 29) | 1U;
    for (unsigned i = 0; i < shape.hashes; ++i, digest += step)
      visit(reduce((digest ^ (digest >> 32U)) * 0x9e3779b97f4a7c15ULL, shape.bits));
  }

  void prefetch(std::uint64_t digest) const {
    for_each_bit(digest, [&](std::uint64_t bit) { bits_.prefetch(bit / 8); });
  }
  bool test(std::uint64_t digest) const {
    bool all = true;
    for_each_bit(digest, [&](std::uint64_t bit) { all &= bits_.test(bit); });
    return all;
  }

 private:
  BloomShape shape_;
  Target target_;
  Table bits_;
};

}  // namespace detail
}  // namespace filterlib
