// The 4-bit counters of a counting Bloom filter. A digest picks a few cache lines, and one counter in each
// quarter of each: a quarter of the cache misses of scattered counters, for a few percent more memory.
#pragma once

#include <cstdint>

#include <filterlib/detail/growth_plan.hpp>
#include <filterlib/detail/table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib::detail {

struct CounterShape {
  std::uint64_t lines = 1;
  unsigned lines_per_key = 1;

  static CounterShape fit(const Target& target);
  static CounterShape next(const Target& target, std::uint64_t /*factor*/) { return fit(target); }
  std::uint64_t bytes() const { return lines * 64; }
  double error_rate(std::uint64_t items) const;
  bool operator==(const CounterShape& other) const = default;
};

class CounterTable {
 public:
  static constexpr unsigned saturated = 15;

  explicit CounterTable(CounterShape shape) : shape_(shape), counters_(shape.bytes()) {}
  explicit CounterTable(Reader& in);
  void write(Writer& out) const;
  bool absorb(const CounterTable& other);
  StageInfo info(std::uint64_t capacity, std::uint64_t items) const;
  const CounterShape& shape() const { return shape_; }

  // Whether a new key may join a stage of this capacity, which must be the same in every call.
  bool has_room(std::uint64_t capacity, std::uint64_t items);

  void prefetch(std::uint64_t digest) const;
  // The least of the digest's counters.
  unsigned count(std::uint64_t digest) const;
  void increment(std::uint64_t digest);
  void decrement(std::uint64_t digest);

 private:
  CounterShape shape_;
  std::uint64_t used_ = 0;
  Table counters_;
  // How many counters `capacity` keys use on average, and with bad luck. Set by the first has_room().
  std::uint64_t usual_use_ = 0;
  std::uint64_t unlucky_use_ = 0;
};

}  // namespace filterlib::detail
