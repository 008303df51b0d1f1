// A growing Bloom filter that counts, so keys can be removed (Fan et al.). A key inserted twice must be
// removed twice. A counter that reaches 15 stays there, so overflow cannot cause a false negative.
//
// Remove only keys that you know you inserted. The filter refuses a key that it rules out, but it cannot tell
// a false positive from a member: removing one lowers counters that belong to other keys, and may lose them.
#pragma once

#include <cstdint>
#include <span>

#include <filterlib/detail/chain.hpp>
#include <filterlib/detail/counter_table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib {

class CountingBloom final : public Filter {
 public:
  static constexpr Kind static_kind = Kind::counting;

  // `capacity` sizes the first stage. Room that removals free in any stage is used again.
  CountingBloom(std::uint64_t capacity, double error_rate, Growth growth = {}, const Hasher& hasher = {});
  explicit CountingBloom(detail::Reader& in);
  static std::uint64_t bytes_for(std::uint64_t capacity, double error_rate, Growth growth = {});

  // Throws FullError at the first key with no room.
  void insert(Key key);
  void insert(Keys keys);

  // A key that two stages claim is `retained`, since the wrong one would lose other keys. That happens at no
  // more than about the error rate, and never while there is one stage.
  Removal remove(Key key);
  void remove(Keys keys, std::span<Removal> results);

  bool may_contain(Key key) const override;
  void may_contain(Keys keys, std::span<std::uint8_t> results) const override;

  // At least the number of times the key is in the filter, or else 15 or more.
  std::uint64_t count(Key key) const;
  void count(Keys keys, std::span<std::uint64_t> counts) const;

  // Adds the other's counts. See Growth.
  void merge(const CountingBloom& other);

  Info info() const override;
  // Insertions less removals.
  std::uint64_t size() const;
  std::uint64_t bytes() const;

 private:
  void write(detail::Writer& out) const override;
  void insert_digest(std::uint64_t digest);
  Removal remove_digest(std::uint64_t digest);
  std::uint64_t count_digest(std::uint64_t digest) const;

  detail::Chain<detail::CounterTable> chain_;
};

}  // namespace filterlib
