// The bits of a blocked Bloom filter (Putze, Sanders and Singler). A digest picks one 512-bit block, and one
// bit in each of the block's 1, 2, 4, 8 or 16 equal lanes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <filterlib/detail/growth_plan.hpp>
#include <filterlib/detail/table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib::detail {

struct BlockKernels;

// Whether the caller has prefetched a batch's blocks.
enum class Fetched : std::uint8_t { no, yes };

struct BlockShape {
  std::uint64_t blocks = 1;
  unsigned lanes = 1;

  // The smallest shape that meets the rate.
  static BlockShape fit(std::uint64_t items, double error_rate);
  // The same for a stage, which counts only the keys that did not seem present.
  static BlockShape for_stage(const Target& target);
  static BlockShape next(const Target& target, std::uint64_t /*factor*/) { return for_stage(target); }
  std::uint64_t bytes() const { return blocks * 64; }
  double error_rate(std::uint64_t items) const;
  bool operator==(const BlockShape& other) const = default;
};

class BlockTable {
 public:
  explicit BlockTable(BlockShape shape);
  explicit BlockTable(Reader& in);
  void write(Writer& out) const;
  bool absorb(const BlockTable& other);
  StageInfo info(std::uint64_t capacity, std::uint64_t added) const;

  const BlockShape& shape() const { return shape_; }
  Table& bits() { return bits_; }
  const Table& bits() const { return bits_; }

  void prefetch(std::uint64_t digest) const { bits_.prefetch(reduce(digest, shape_.blocks) * 64); }
  bool test(std::uint64_t digest) const;
  void set(std::uint64_t digest);

  // Sets found[i] where digest i is present, and leaves the others as they are.
  void test(std::span<const std::uint64_t> digests, std::uint8_t* found, Fetched fetched = Fetched::no) const;
  void set(std::span<const std::uint64_t> digests, Fetched fetched = Fetched::no);
  // Like test(), but adds each digest that is neither present nor already found, counting `room` down.
  // Stops before the first that finds no room, and returns how many it dealt with.
  std::size_t test_and_set(std::span<const std::uint64_t> digests, std::uint8_t* found, std::uint64_t& room);

 private:
  BlockShape shape_;
  Table bits_;
  const BlockKernels* kernels_;
};

}  // namespace filterlib::detail
