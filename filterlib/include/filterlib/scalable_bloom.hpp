// A Bloom filter for a set of unknown size (Almeida et al.): a chain of blocked filters whose error rates add
// up to less than the one asked, however far it grows.
//
// Every call is safe from any number of threads. Of several that offer one key to test_and_insert, at most
// one is told `added`. Keys are hashed outside the lock, which a batch takes once for every few hundred keys;
// queries share it. Saving holds back inserts until it ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <shared_mutex>
#include <span>

#include <filterlib/detail/block_table.hpp>
#include <filterlib/detail/chain.hpp>
#include <filterlib/filter.hpp>

namespace filterlib {

class ScalableBloom final : public Filter {
 public:
  static constexpr Kind static_kind = Kind::scalable;

  // `capacity` sizes the first stage, and may be as small as 1.
  ScalableBloom(std::uint64_t capacity, double error_rate, Growth growth = {}, const Hasher& hasher = {});
  explicit ScalableBloom(detail::Reader& in);
  // The size of the first stage.
  static std::uint64_t bytes_for(std::uint64_t capacity, double error_rate, Growth growth = {});

  // Adds a key unless it seems present. Only added keys count toward capacity, and the first one that does
  // not fit starts a new stage. The batched call returns how many it added.
  Outcome test_and_insert(Key key);
  std::size_t test_and_insert(Keys keys, std::span<Outcome> outcomes);

  // For keys known to be distinct, as in a rebuild: faster, since it tests nothing, and each key counts.
  // Throws FullError at the first key with no room.
  void insert(Key key);
  void insert(Keys keys);

  bool may_contain(Key key) const override;
  void may_contain(Keys keys, std::span<std::uint8_t> results) const override;

  void merge(const ScalableBloom& other);

  // Worked out from the stages' counts, without reading their tables.
  Info info() const override;
  std::uint64_t size() const;
  std::uint64_t bytes() const;

  Growth growth() const;
  void set_max_bytes(std::uint64_t bytes);
  // What the next stage would add to bytes(), whatever max_bytes says; 0 if there can be none.
  std::uint64_t next_stage_bytes() const;

 private:
  void write(detail::Writer& out) const override;
  // The rest expect the lock to be held.
  bool make_room();
  bool test(std::uint64_t digest) const;
  void set(std::span<const std::uint64_t> digests);
  void test_and_set(std::span<const std::uint64_t> digests, std::span<Outcome> outcomes);

  detail::Chain<detail::BlockTable> chain_;
  std::unique_ptr<std::shared_mutex> mutex_ = std::make_unique<std::shared_mutex>();
};

}  // namespace filterlib
