#include <algorithm>
#include <array>
#include <mutex>

#include <filterlib/scalable_bloom.hpp>

#include "batch.hpp"
#include "chain.hpp"

namespace filterlib {

using namespace detail;

ScalableBloom::ScalableBloom(std::uint64_t capacity, double error_rate, Growth growth, const Hasher& hasher)
    : Filter(static_kind, hasher), chain_({capacity, error_rate, growth}, BlockShape::for_stage) {}

ScalableBloom::ScalableBloom(Reader& in) : Filter(static_kind, in.hasher()), chain_(in) {
  for (const auto& stage : chain_.stages) Reader::expect(stage.items <= stage.capacity);
}

void ScalableBloom::write(Writer& out) const {
  const std::shared_lock lock(*mutex_);
  chain_.write(out);
}

std::uint64_t ScalableBloom::bytes_for(std::uint64_t capacity, double error_rate, Growth growth) {
  return BlockShape::for_stage(GrowthPlan(capacity, error_rate, growth).first()).bytes();
}

Outcome ScalableBloom::test_and_insert(Key key) {
  const std::uint64_t digest = hasher().digest(key);
  const std::scoped_lock lock(*mutex_);
  if (test(digest)) return Outcome::present;
  if (!make_room()) return Outcome::full;
  chain_.stages.back().table.set(digest);
  ++chain_.stages.back().items;
  return Outcome::added;
}

std::size_t ScalableBloom::test_and_insert(Keys keys, std::span<Outcome> outcomes) {
  require_results(keys, outcomes.size());
  for_each_chunk(hasher(), keys, [&](Digests digests, std::size_t first) {
    const std::scoped_lock lock(*mutex_);
    test_and_set(digests, outcomes.subspan(first, digests.size()));
  });
  return static_cast<std::size_t>(std::ranges::count(outcomes, Outcome::added));
}

void ScalableBloom::insert(Key key) {
  const std::uint64_t digest = hasher().digest(key);
  const std::scoped_lock lock(*mutex_);
  set({&digest, 1});
}

void ScalableBloom::insert(Keys keys) {
  for_each_chunk(hasher(), keys, [&](Digests digests, std::size_t /*first*/) {
    const std::scoped_lock lock(*mutex_);
    set(digests);
  });
}

bool ScalableBloom::may_contain(Key key) const {
  const std::uint64_t digest = hasher().digest(key);
  const std::shared_lock lock(*mutex_);
  return test(digest);
}

void ScalableBloom::may_contain(Keys keys, std::span<std::uint8_t> results) const {
  require_results(keys, results.size());
  std::ranges::fill(results, 0);
  for_each_chunk(hasher(), keys, [&](Digests digests, std::size_t first) {
    const std::shared_lock lock(*mutex_);
    for (const auto& stage : chain_.stages) stage.table.test(digests, &results[first]);
  });
}

void ScalableBloom::merge(const ScalableBloom& other) {
  require_mergeable(other);
  const std::scoped_lock lock(*mutex_, *other.mutex_);
  chain_.merge(other.chain_);
}

Info ScalableBloom::info() const {
  const std::shared_lock lock(*mutex_);
  return chain_.info();
}

std::uint64_t ScalableBloom::size() const {
  const std::shared_lock lock(*mutex_);
  return chain_.items();
}

std::uint64_t ScalableBloom::bytes() const {
  const std::shared_lock lock(*mutex_);
  return chain_.bytes();
}

Growth ScalableBloom::growth() const {
  const std::shared_lock lock(*mutex_);
  return chain_.plan.growth();
}

void ScalableBloom::set_max_bytes(std::uint64_t bytes) {
  const std::scoped_lock lock(*mutex_);
  chain_.plan.set_max_bytes(bytes);
}

std::uint64_t ScalableBloom::next_stage_bytes() const {
  const std::shared_lock lock(*mutex_);
  return chain_.next_stage_bytes();
}

bool ScalableBloom::make_room() {
  return chain_.stages.back().room() != 0 || chain_.grow();
}

// Later stages hold most of the keys.
bool ScalableBloom::test(std::uint64_t digest) const {
  for (std::size_t i = chain_.stages.size(); i-- > 0;)
    if (chain_.stages[i].table.test(digest)) return true;
  return false;
}

void ScalableBloom::set(Digests digests) {
  while (!digests.empty()) {
    if (!make_room()) throw_full();
    auto& last = chain_.stages.back();
    const std::size_t count = std::min<std::uint64_t>(last.room(), digests.size());
    last.table.set(digests.first(count));
    last.items += count;
    digests = digests.subspan(count);
  }
}

// Goes stage by stage, not key by key, so that each table's cache misses overlap.
void ScalableBloom::test_and_set(Digests digests, std::span<Outcome> outcomes) {
  std::array<std::uint8_t, chunk_size> found{};
  for (std::size_t i = 0; i + 1 < chain_.stages.size(); ++i)
    chain_.stages[i].table.test(digests, found.data());
  std::size_t done = 0;
  do {
    auto& last = chain_.stages.back();
    std::uint64_t room = last.room();
    done += last.table.test_and_set(digests.subspan(done), &found[done], room);
    last.items = last.capacity - room;
    if (done == digests.size()) break;
    last.table.test(digests.subspan(done), &found[done]);
  } while (chain_.grow());
  for (std::size_t i = 0; i < digests.size(); ++i) {
    const Outcome if_new = i < done ? Outcome::added : Outcome::full;
    outcomes[i] = found[i] ? Outcome::present : if_new;
  }
}

}  // namespace filterlib
