#include <algorithm>

#include <filterlib/blocked_bloom.hpp>

#include "batch.hpp"
#include "block_kernels.hpp"
#include "format.hpp"
#include "sizing.hpp"

namespace filterlib {

using namespace detail;

std::string_view instruction_set() {
  return supported_kernels().front().name;
}

BlockedBloom::BlockedBloom(std::uint64_t capacity, double error_rate, const Hasher& hasher)
    : Filter(static_kind, hasher),
      target_(Target::checked(capacity, error_rate)),
      table_(BlockShape::fit(capacity, error_rate)) {}

BlockedBloom::BlockedBloom(Reader& in)
    : Filter(static_kind, in.hasher()), target_(Target::read(in)), table_(in) {}

void BlockedBloom::write(Writer& out) const {
  target_.write(out);
  table_.write(out);
}

std::uint64_t BlockedBloom::bytes_for(std::uint64_t capacity, double error_rate) {
  Target::checked(capacity, error_rate);
  return BlockShape::fit(capacity, error_rate).bytes();
}

void BlockedBloom::insert(Keys keys) {
  for_each_run(hasher(), keys, prefetcher(table_),
               [&](Digests digests, std::size_t /*first*/) { table_.set(digests, Fetched::yes); });
}

void BlockedBloom::may_contain(Keys keys, std::span<std::uint8_t> results) const {
  require_results(keys, results.size());
  std::ranges::fill(results, 0);
  for_each_run(hasher(), keys, prefetcher(table_), [&](Digests digests, std::size_t first) {
    table_.test(digests, &results[first], Fetched::yes);
  });
}

void BlockedBloom::merge(const BlockedBloom& other) {
  require_mergeable(other);
  require_same("size in bytes", table_.shape().bytes(), other.table_.shape().bytes());
  require_same("bits set for a key", table_.shape().lanes, other.table_.shape().lanes);
  table_.bits().unite(other.table_.bits());
}

Info BlockedBloom::info() const {
  const BlockShape& shape = table_.shape();
  const std::uint64_t ones = table_.bits().count_ones();
  const std::uint64_t bits = shape.bytes() * 8;
  const std::uint64_t items = estimate_items(ones, shape.lanes, bits);
  return summarize(target_.error_rate,
                   {{target_.capacity, items, shape.bytes(),
                     static_cast<double>(ones) / static_cast<double>(bits), shape.error_rate(items)}});
}

}  // namespace filterlib
