#include <bit>

#include <filterlib/deletable_bloom.hpp>

#include "batch.hpp"
#include "format.hpp"
#include "sizing.hpp"

namespace filterlib {

using namespace detail;

namespace {

constexpr unsigned max_region_shift = 16;

unsigned region_shift(DeletableOptions options) {
  if (!std::has_single_bit(options.region_bits) || options.region_bits > 1U << max_region_shift)
    throw ArgumentError("a region must have a power of two of bits, up to 65536");
  return static_cast<unsigned>(std::countr_zero(options.region_bits));
}

std::uint64_t region_bytes(BloomShape shape, unsigned shift) {
  return (((shape.bytes() * 8 - 1) >> shift) / 64 + 1) * 8;
}

}  // namespace

DeletableBloom::DeletableBloom(std::uint64_t capacity, double error_rate, DeletableOptions options,
                               const Hasher& hasher)
    : Filter(static_kind, hasher),
      region_shift_(region_shift(options)),
      table_(capacity, error_rate),
      collided_(region_bytes(table_.shape(), region_shift_)) {}

DeletableBloom::DeletableBloom(Reader& in)
    : Filter(static_kind, in.hasher()),
      region_shift_(static_cast<unsigned>(in.number(0, max_region_shift))),
      table_(in),
      collided_(in.table(region_bytes(table_.shape(), region_shift_))) {}

void DeletableBloom::write(Writer& out) const {
  out.number(region_shift_);
  table_.write(out);
  out.table(collided_);
}

std::uint64_t DeletableBloom::bytes_for(std::uint64_t capacity, double error_rate, DeletableOptions options) {
  const BloomShape shape = BloomShape::fit(capacity, error_rate);
  return shape.bytes() + region_bytes(shape, region_shift(options));
}

void DeletableBloom::insert(Key key) {
  insert_digest(hasher().digest(key));
}

void DeletableBloom::insert(Keys keys) {
  for_each_key(
      hasher(), keys, [&](std::uint64_t digest) { prefetch(digest); },
      [&](std::uint64_t digest) { insert_digest(digest); });
}

Removal DeletableBloom::remove(Key key) {
  return remove_digest(hasher().digest(key));
}

void DeletableBloom::remove(Keys keys, std::span<Removal> results) {
  answer_each(
      hasher(), keys, results, [&](std::uint64_t digest) { prefetch(digest); },
      [&](std::uint64_t digest) { return remove_digest(digest); });
}

bool DeletableBloom::may_contain(Key key) const {
  return table_.test(hasher().digest(key));
}

void DeletableBloom::may_contain(Keys keys, std::span<std::uint8_t> results) const {
  answer_each(hasher(), keys, results, prefetcher(table_),
              [&](std::uint64_t digest) { return table_.test(digest); });
}

void DeletableBloom::merge(const DeletableBloom& other) {
  require_mergeable(other);
  table_.require_mergeable(other.table_);
  require_same("bits in a region", 1U << region_shift_, 1U << other.region_shift_);
  const auto ours = table_.bits().as<std::uint64_t>();
  const auto theirs = other.table_.bits().as<std::uint64_t>();
  for (std::uint64_t word = 0; word < ours.size(); ++word) {
    for (std::uint64_t both = ours[word] & theirs[word]; both != 0; both &= both - 1)
      collided_.set((word * 64 + static_cast<unsigned>(std::countr_zero(both))) >> region_shift_);
  }
  collided_.unite(other.collided_);
  table_.bits().unite(other.table_.bits());
}

Info DeletableBloom::info() const {
  Info info = table_.info();
  info.bytes += collided_.size();
  info.stages[0].bytes = info.bytes;
  return info;
}

void DeletableBloom::prefetch(std::uint64_t digest) const {
  table_.for_each_bit(digest, [&](std::uint64_t bit) {
    table_.bits().prefetch(bit / 8);
    collided_.prefetch((bit >> region_shift_) / 8);
  });
}

void DeletableBloom::insert_digest(std::uint64_t digest) {
  table_.for_each_bit(digest, [&](std::uint64_t bit) {
    if (table_.bits().test(bit)) collided_.set(bit >> region_shift_);
    table_.bits().set(bit);
  });
}

Removal DeletableBloom::remove_digest(std::uint64_t digest) {
  if (!table_.test(digest)) return Removal::absent;
  Removal result = Removal::retained;
  table_.for_each_bit(digest, [&](std::uint64_t bit) {
    if (collided_.test(bit >> region_shift_)) return;
    table_.bits().reset(bit);
    result = Removal::removed;
  });
  return result;
}

}  // namespace filterlib
