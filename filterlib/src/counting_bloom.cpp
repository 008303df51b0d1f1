#include <algorithm>

#include <filterlib/counting_bloom.hpp>

#include "batch.hpp"
#include "chain.hpp"

namespace filterlib {

using namespace detail;

using Stage = Chain<CounterTable>::Stage;

CountingBloom::CountingBloom(std::uint64_t capacity, double error_rate, Growth growth, const Hasher& hasher)
    : Filter(static_kind, hasher), chain_({capacity, error_rate, growth}, CounterShape::fit) {}

CountingBloom::CountingBloom(Reader& in) : Filter(static_kind, in.hasher()), chain_(in) {}

void CountingBloom::write(Writer& out) const {
  chain_.write(out);
}

std::uint64_t CountingBloom::bytes_for(std::uint64_t capacity, double error_rate, Growth growth) {
  return CounterShape::fit(GrowthPlan(capacity, error_rate, growth).first()).bytes();
}

void CountingBloom::insert(Key key) {
  insert_digest(hasher().digest(key));
}

void CountingBloom::insert(Keys keys) {
  for_each_key(hasher(), keys, prefetcher(chain_), [&](std::uint64_t digest) { insert_digest(digest); });
}

Removal CountingBloom::remove(Key key) {
  return remove_digest(hasher().digest(key));
}

void CountingBloom::remove(Keys keys, std::span<Removal> results) {
  answer_each(hasher(), keys, results, prefetcher(chain_),
              [&](std::uint64_t digest) { return remove_digest(digest); });
}

bool CountingBloom::may_contain(Key key) const {
  return count(key) != 0;
}

void CountingBloom::may_contain(Keys keys, std::span<std::uint8_t> results) const {
  answer_each(hasher(), keys, results, prefetcher(chain_),
              [&](std::uint64_t digest) { return count_digest(digest) != 0; });
}

std::uint64_t CountingBloom::count(Key key) const {
  return count_digest(hasher().digest(key));
}

void CountingBloom::count(Keys keys, std::span<std::uint64_t> counts) const {
  answer_each(hasher(), keys, counts, prefetcher(chain_),
              [&](std::uint64_t digest) { return count_digest(digest); });
}

void CountingBloom::merge(const CountingBloom& other) {
  require_mergeable(other);
  chain_.merge(other.chain_);
}

Info CountingBloom::info() const {
  return chain_.info();
}

std::uint64_t CountingBloom::size() const {
  return chain_.items();
}

std::uint64_t CountingBloom::bytes() const {
  return chain_.bytes();
}

// A key goes to a stage that claims it already, if there is one: there it takes no room, and anywhere else it
// would have two claims and could never be removed.
void CountingBloom::insert_digest(std::uint64_t digest) {
  auto& stages = chain_.stages;
  const auto first_where = [&](auto suits) -> Stage* {
    const auto found = std::ranges::find_if(stages, suits);
    return found == stages.end() ? nullptr : &*found;
  };
  const auto has_room = [](Stage& stage) { return stage.table.has_room(stage.capacity, stage.items); };
  Stage* home = stages.size() == 1 && has_room(stages[0]) ? stages.data() : nullptr;
  if (!home) home = first_where([&](const Stage& stage) { return stage.table.count(digest) != 0; });
  if (!home) home = first_where(has_room);
  if (!home) {
    if (!chain_.grow()) throw_full();
    home = &stages.back();
  }
  home->table.increment(digest);
  ++home->items;
}

Removal CountingBloom::remove_digest(std::uint64_t digest) {
  Stage* home = nullptr;
  for (Stage& stage : chain_.stages) {
    if (stage.table.count(digest) == 0) continue;
    if (home) return Removal::retained;
    home = &stage;
  }
  if (!home || home->items == 0) return Removal::absent;
  home->table.decrement(digest);
  --home->items;
  return Removal::removed;
}

std::uint64_t CountingBloom::count_digest(std::uint64_t digest) const {
  std::uint64_t total = 0;
  for (const Stage& stage : chain_.stages) total += stage.table.count(digest);
  return total;
}

}  // namespace filterlib
