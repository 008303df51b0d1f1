#include <algorithm>
#include <bit>
#include <cmath>

#include <filterlib/detail/block_table.hpp>

#include "block_kernels.hpp"
#include "format.hpp"
#include "sizing.hpp"

namespace filterlib::detail {
namespace {

// Keys that seem present are not counted, so a table with `added` keys is as full as if more had been
// inserted. The factor is exact for one lane, and a little high for more.
std::uint64_t keys_offered(std::uint64_t added, double error_rate) {
  if (error_rate <= 0) return added;
  const double rate = std::min(error_rate, max_error_rate);
  return static_cast<std::uint64_t>(std::llround(static_cast<double>(added) * -std::log1p(-rate) / rate));
}

}  // namespace

BlockShape BlockShape::for_stage(const Target& target) {
  return fit(keys_offered(target.capacity, target.error_rate), target.error_rate);
}

BlockShape BlockShape::fit(std::uint64_t items, double error_rate) {
  BlockShape best{unlimited, 1};
  for (unsigned lanes = 1; lanes <= 16; lanes *= 2) {
    const std::uint64_t blocks = least_size(
        [&](std::uint64_t size) { return BlockShape{size, lanes}.error_rate(items) <= error_rate; });
    const BlockShape shape{blocks, lanes};
    if (blocks < best.blocks || (blocks == best.blocks && shape.error_rate(items) < best.error_rate(items)))
      best = shape;
  }
  return best;
}

double BlockShape::error_rate(std::uint64_t items) const {
  return blocked_error_rate(static_cast<double>(items) / static_cast<double>(blocks), lanes, 512 / lanes);
}

BlockTable::BlockTable(BlockShape shape)
    : shape_(shape), bits_(shape.bytes()), kernels_(&supported_kernels().front()) {}

BlockTable::BlockTable(Reader& in)
    : shape_{in.number(1, Reader::max_size), static_cast<unsigned>(in.number(1, 16))},
      bits_(in.table(shape_.bytes())),
      kernels_(&supported_kernels().front()) {
  Reader::expect(std::has_single_bit(shape_.lanes));
}

void BlockTable::write(Writer& out) const {
  out.number(shape_.blocks);
  out.number(shape_.lanes);
  out.table(bits_);
}

bool BlockTable::absorb(const BlockTable& other) {
  bits_.unite(other.bits_);
  return true;
}

StageInfo BlockTable::info(std::uint64_t capacity, std::uint64_t added) const {
  std::uint64_t offered = added;
  for (int round = 0; round < 4; ++round) offered = keys_offered(added, shape_.error_rate(offered));
  return {capacity, added, shape_.bytes(), expected_fill(offered, shape_.lanes, shape_.bytes() * 8),
          shape_.error_rate(offered)};
}

bool BlockTable::test(std::uint64_t digest) const {
  return kernels_->test_one(bits_.as<std::uint32_t>().data(), shape_, digest);
}

void BlockTable::set(std::uint64_t digest) {
  kernels_->set_one(bits_.as<std::uint32_t>().data(), shape_, digest);
}

void BlockTable::test(std::span<const std::uint64_t> digests, std::uint8_t* found, Fetched fetched) const {
  kernels_->test(bits_.as<std::uint32_t>().data(), shape_, digests, found, fetched);
}

void BlockTable::set(std::span<const std::uint64_t> digests, Fetched fetched) {
  kernels_->set(bits_.as<std::uint32_t>().data(), shape_, digests, fetched);
}

std::size_t BlockTable::test_and_set(std::span<const std::uint64_t> digests, std::uint8_t* found,
                                     std::uint64_t& room) {
  return kernels_->test_and_set(bits_.as<std::uint32_t>().data(), shape_, digests, found, room);
}

}  // namespace filterlib::detail
