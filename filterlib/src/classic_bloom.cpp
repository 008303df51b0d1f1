#include <filterlib/classic_bloom.hpp>

#include "batch.hpp"
#include "format.hpp"

namespace filterlib {

using namespace detail;

ClassicBloom::ClassicBloom(std::uint64_t capacity, double error_rate, const Hasher& hasher)
    : Filter(static_kind, hasher), table_(capacity, error_rate) {}

ClassicBloom::ClassicBloom(BloomShape shape, const Hasher& hasher)
    : Filter(static_kind, hasher), table_(shape) {}

ClassicBloom::ClassicBloom(Reader& in) : Filter(static_kind, in.hasher()), table_(in) {}

std::uint64_t ClassicBloom::bytes_for(std::uint64_t capacity, double error_rate) {
  return BloomShape::fit(capacity, error_rate).bytes();
}

void ClassicBloom::insert(Key key) {
  insert_digest(hasher().digest(key));
}

void ClassicBloom::insert(Keys keys) {
  for_each_key(hasher(), keys, prefetcher(table_), [&](std::uint64_t digest) { insert_digest(digest); });
}

bool ClassicBloom::may_contain(Key key) const {
  return table_.test(hasher().digest(key));
}

void ClassicBloom::may_contain(Keys keys, std::span<std::uint8_t> results) const {
  answer_each(hasher(), keys, results, prefetcher(table_),
              [&](std::uint64_t digest) { return table_.test(digest); });
}

void ClassicBloom::merge(const ClassicBloom& other) {
  require_mergeable(other);
  table_.require_mergeable(other.table_);
  table_.bits().unite(other.table_.bits());
}

void ClassicBloom::insert_digest(std::uint64_t digest) {
  table_.for_each_bit(digest, [&](std::uint64_t bit) { table_.bits().set(bit); });
}

}  // namespace filterlib
