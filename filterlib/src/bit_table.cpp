#include <algorithm>
#include <cmath>
#include <numbers>

#include <filterlib/detail/bit_table.hpp>

#include "format.hpp"
#include "sizing.hpp"

namespace filterlib {

using namespace detail;
using std::numbers::ln2;

namespace {

constexpr unsigned max_hashes = 64;

// What the shape is the best one for.
Target implied_target(BloomShape shape) {
  if (shape.bits < 1 || shape.bits > Reader::max_size)
    throw ArgumentError("the number of bits must be from 1 to 2^52");
  if (shape.hashes < 1 || shape.hashes > max_hashes)
    throw ArgumentError("the number of hashes must be from 1 to 64");
  const auto best = static_cast<std::uint64_t>(static_cast<double>(shape.bits) * ln2 / shape.hashes);
  const auto capacity = std::clamp<std::uint64_t>(best, 1, max_capacity);
  return {capacity, shape.error_rate(capacity)};
}

}  // namespace

BloomShape BloomShape::fit(std::uint64_t capacity, double error_rate) {
  Target::checked(capacity, error_rate);
  const auto items = static_cast<double>(capacity);
  const double bits = std::ceil(-items * std::log(error_rate) / (ln2 * ln2));
  return {static_cast<std::uint64_t>(bits), static_cast<unsigned>(std::lround(bits / items * ln2))};
}

double BloomShape::error_rate(std::uint64_t items) const {
  return std::pow(expected_fill(items, hashes, bits), hashes);
}

BitTable::BitTable(std::uint64_t capacity, double error_rate)
    : shape_(BloomShape::fit(capacity, error_rate)), target_{capacity, error_rate}, bits_(shape_.bytes()) {}

BitTable::BitTable(BloomShape shape) : shape_(shape), target_(implied_target(shape)), bits_(shape.bytes()) {}

BitTable::BitTable(Reader& in)
    : shape_{in.number(1, Reader::max_size), static_cast<unsigned>(in.number(1, max_hashes))},
      target_(Target::read(in)),
      bits_(in.table(shape_.bytes())) {}

void BitTable::write(Writer& out) const {
  out.number(shape_.bits);
  out.number(shape_.hashes);
  target_.write(out);
  out.table(bits_);
}

void BitTable::require_mergeable(const BitTable& other) const {
  require_same("size in bits", shape_.bits, other.shape_.bits);
  require_same("bits set for a key", shape_.hashes, other.shape_.hashes);
}

Info BitTable::info() const {
  const std::uint64_t ones = bits_.count_ones();
  const double fill = static_cast<double>(ones) / static_cast<double>(shape_.bits);
  return summarize(target_.error_rate, {{target_.capacity, estimate_items(ones, shape_.hashes, shape_.bits),
                                         shape_.bytes(), fill, std::pow(fill, shape_.hashes)}});
}

}  // namespace filterlib
