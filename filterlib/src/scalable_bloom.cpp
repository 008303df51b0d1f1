#include <algorithm>
#include <array>
#include <mutex>
#include <ranges>

#include <filterlib/scalable_bloom.hpp>

#include "batch.hpp"
#include "format.hpp"
#include "sizing.hpp"

namespace filterlib {

using namespace detail;

namespace {

BlockShape shape_for(const Target& target) {
  return BlockShape::fit(target.capacity, target.error_rate);
}

}  // namespace

ScalableBloom::ScalableBloom(std::uint64_t capacity, double error_rate, Growth growth, const Hasher& hasher)
    : Filter(static_kind, hasher), plan_(capacity, error_rate, growth) {
  const BlockShape shape = shape_for(plan_.first());
  plan_.require(shape.bytes());
  stages_.push_back({capacity, capacity, BlockTable(shape)});
}

ScalableBloom::ScalableBloom(Reader& in) : Filter(static_kind, in.hasher()), plan_(in) {
  for (std::uint64_t left = in.number(1, Growth::max_stages); left > 0; --left) {
    const std::uint64_t capacity = in.number(1, max_capacity);
    stages_.push_back({capacity, in.number(0, capacity), BlockTable(in)});
  }
}

void ScalableBloom::write(Writer& out) const {
  const std::shared_lock lock(*mutex_);
  plan_.write(out);
  out.number(stages_.size());
  for (const Stage& stage : stages_) {
    out.number(stage.capacity);
    out.number(stage.room);
    stage.table.write(out);
  }
}

std::uint64_t ScalableBloom::bytes_for(std::uint64_t capacity, double error_rate, Growth growth) {
  return shape_for(GrowthPlan(capacity, error_rate, growth).first()).bytes();
}

Outcome ScalableBloom::test_and_insert(Key key) {
  const std::uint64_t digest = hasher().digest(key);
  const std::scoped_lock lock(*mutex_);
  if (test(digest)) return Outcome::present;
  if (stages_.back().room == 0 && !grow()) return Outcome::full;
  stages_.back().table.set(digest);
  --stages_.back().room;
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
    for (const Stage& stage : stages_) stage.table.test(digests, &results[first]);
  });
}

Info ScalableBloom::info() const {
  const std::shared_lock lock(*mutex_);
  std::vector<StageInfo> stages;
  for (const Stage& stage : stages_) {
    const BlockShape& shape = stage.table.shape();
    const std::uint64_t items = stage.capacity - stage.room;
    stages.push_back({stage.capacity, items, shape.bytes(), shape.fill(items), shape.error_rate(items)});
  }
  return summarize(plan_.target().error_rate, std::move(stages));
}

std::uint64_t ScalableBloom::size() const {
  const std::shared_lock lock(*mutex_);
  std::uint64_t items = 0;
  for (const Stage& stage : stages_) items += stage.capacity - stage.room;
  return items;
}

std::uint64_t ScalableBloom::bytes() const {
  const std::shared_lock lock(*mutex_);
  return table_bytes();
}

Growth ScalableBloom::growth() const {
  const std::shared_lock lock(*mutex_);
  return plan_.growth();
}

void ScalableBloom::set_max_bytes(std::uint64_t bytes) {
  const std::scoped_lock lock(*mutex_);
  plan_.set_max_bytes(bytes);
}

std::uint64_t ScalableBloom::next_stage_bytes() const {
  const std::shared_lock lock(*mutex_);
  const auto next = next_stage();
  return next ? shape_for(*next).bytes() : 0;
}

std::uint64_t ScalableBloom::table_bytes() const {
  std::uint64_t bytes = 0;
  for (const Stage& stage : stages_) bytes += stage.table.shape().bytes();
  return bytes;
}

std::optional<Target> ScalableBloom::next_stage() const {
  return plan_.next(stages_.size(), stages_.back().capacity);
}

bool ScalableBloom::grow() {
  const auto next = next_stage();
  if (!next) return false;
  const BlockShape shape = shape_for(*next);
  if (!plan_.allows(table_bytes() + shape.bytes())) return false;
  stages_.push_back({next->capacity, next->capacity, BlockTable(shape)});
  return true;
}

// Later stages hold most of the keys.
bool ScalableBloom::test(std::uint64_t digest) const {
  return std::any_of(stages_.rbegin(), stages_.rend(),
                     [&](const Stage& stage) { return stage.table.test(digest); });
}

void ScalableBloom::set(Digests digests) {
  while (!digests.empty()) {
    if (stages_.back().room == 0 && !grow()) throw FullError("the filter is full and may not grow");
    Stage& last = stages_.back();
    const std::size_t count = std::min<std::uint64_t>(last.room, digests.size());
    last.table.set(digests.first(count));
    last.room -= count;
    digests = digests.subspan(count);
  }
}

// Goes stage by stage, not key by key, so that each table's cache misses overlap.
void ScalableBloom::test_and_set(Digests digests, std::span<Outcome> outcomes) {
  std::array<std::uint8_t, chunk_size> found{};
  for (std::size_t i = 0; i + 1 < stages_.size(); ++i) stages_[i].table.test(digests, found.data());
  std::size_t done = 0;
  do {
    Stage& last = stages_.back();
    done += last.table.test_and_set(digests.subspan(done), &found[done], last.room);
    if (done == digests.size()) break;
    last.table.test(digests.subspan(done), &found[done]);
  } while (grow());
  for (std::size_t i = 0; i < digests.size(); ++i) {
    const Outcome if_new = i < done ? Outcome::added : Outcome::full;
    outcomes[i] = found[i] ? Outcome::present : if_new;
  }
}

}  // namespace filterlib
