// A binary fuse filter (Graf and Lemire): the smallest filter for a finished set. From a million keys up it
// takes 1.13 bits a key for each halving of the error rate, so 9 bits at 0.4%. Keys cannot be added or
// removed afterwards, and two of these filters cannot be merged.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <filterlib/detail/table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib {

namespace detail {

// A key's three cells lie in consecutive segments, and their XOR is its fingerprint.
struct FuseShape {
  std::uint64_t segments = 3;
  unsigned segment_shift = 0;
  unsigned bits = 8;

  static FuseShape fit(std::uint64_t items, double error_rate);
  std::uint64_t cells() const { return segments << segment_shift; }
  std::uint64_t bytes() const { return (cells() * bits + 7) / 8 + 8; }
  std::array<std::uint64_t, 3> cells_of(std::uint64_t hash) const;
};

}  // namespace detail

class FuseFilter final : public Filter {
 public:
  static constexpr Kind static_kind = Kind::fuse;

  // Keys may repeat. Building takes about 22 bytes a key for a while.
  FuseFilter(Keys keys, double error_rate, const Hasher& hasher = {});
  explicit FuseFilter(detail::Reader& in);
  static std::uint64_t bytes_for(std::uint64_t count, double error_rate);

  bool may_contain(Key key) const override;
  void may_contain(Keys keys, std::span<std::uint8_t> results) const override;

  // The number of distinct keys.
  std::uint64_t size() const { return items_; }
  Info info() const override;

 private:
  void write(detail::Writer& out) const override;
  bool build(std::vector<std::uint64_t>& hashes);
  std::uint64_t rehash(std::uint64_t digest) const;
  std::uint64_t mismatch(std::uint64_t hash) const;
  bool test(std::uint64_t digest) const;

  std::uint64_t items_ = 0;
  std::uint64_t attempt_ = 0;
  detail::FuseShape shape_;
  detail::Table cells_{0};
};

}  // namespace filterlib
