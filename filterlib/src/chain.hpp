// The members of Chain.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <filterlib/detail/chain.hpp>

#include "format.hpp"
#include "sizing.hpp"

namespace filterlib::detail {

template <class StageTable>
template <class FirstShape>
Chain<StageTable>::Chain(const GrowthPlan& growth_plan, FirstShape first_shape) : plan(growth_plan) {
  const auto shape = first_shape(plan.first());
  plan.require(shape.bytes());
  stages.push_back({0, plan.first().capacity, 0, StageTable(shape)});
}

template <class StageTable>
Chain<StageTable>::Chain(Reader& in) : plan(in) {
  for (std::uint64_t left = in.number(1, Growth::max_stages); left > 0; --left) {
    const std::uint64_t level = in.number(stages.empty() ? 0 : stages.back().level, Growth::max_stages);
    stages.push_back({level, in.number(1, max_capacity), in.number(), StageTable(in)});
  }
}

template <class StageTable>
void Chain<StageTable>::write(Writer& out) const {
  plan.write(out);
  out.number(stages.size());
  for (const Stage& stage : stages) {
    out.number(stage.level);
    out.number(stage.capacity);
    out.number(stage.items);
    stage.table.write(out);
  }
}

template <class StageTable>
auto Chain<StageTable>::next() const {
  const Stage& last = stages.back();
  const auto target = plan.next(last.level + 1, last.capacity);
  return target && stages.size() < Growth::max_stages
             ? std::optional(
                   std::pair(*target, last.table.shape().next(*target, target->capacity / last.capacity)))
             : std::nullopt;
}

template <class StageTable>
bool Chain<StageTable>::grow(std::uint64_t other_bytes) {
  const auto coming = next();
  if (!coming) return false;
  const auto& [target, shape] = *coming;
  if (!plan.allows(bytes() + other_bytes + shape.bytes())) return false;
  stages.push_back({stages.back().level + 1, target.capacity, 0, StageTable(shape)});
  return true;
}

// Works on a copy, so that a failure changes nothing.
template <class StageTable>
void Chain<StageTable>::merge(const Chain& other, std::uint64_t other_bytes) {
  plan.require_mergeable(other.plan);
  Chain merged = *this;
  for (const Stage& theirs : other.stages) {
    const auto host = std::ranges::find_if(merged.stages, [&](const Stage& ours) {
      return ours.table.shape() == theirs.table.shape() && theirs.items <= ours.room();
    });
    if (host != merged.stages.end() && host->table.absorb(theirs.table)) {
      host->items += theirs.items;
    } else if (plan.growth().expansion == Growth::never || merged.stages.size() == Growth::max_stages) {
      throw_full();
    } else {
      merged.stages.insert(std::ranges::upper_bound(merged.stages, theirs.level, {}, &Stage::level), theirs);
    }
  }
  plan.require(merged.bytes() + other_bytes);
  *this = std::move(merged);
}

template <class StageTable>
void Chain<StageTable>::prefetch(std::uint64_t digest) const {
  for (const Stage& stage : stages) stage.table.prefetch(digest);
}

template <class StageTable>
std::uint64_t Chain<StageTable>::items() const {
  std::uint64_t total = 0;
  for (const Stage& stage : stages) total += stage.items;
  return total;
}

template <class StageTable>
std::uint64_t Chain<StageTable>::bytes() const {
  std::uint64_t total = 0;
  for (const Stage& stage : stages) total += stage.table.shape().bytes();
  return total;
}

template <class StageTable>
std::uint64_t Chain<StageTable>::next_stage_bytes() const {
  const auto coming = next();
  return coming ? coming->second.bytes() : 0;
}

template <class StageTable>
Info Chain<StageTable>::info() const {
  double bound = plan.target().error_rate;
  std::vector<StageInfo> all;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    all.push_back(stages[i].table.info(stages[i].capacity, stages[i].items));
    if (i > 0 && stages[i].level == stages[i - 1].level) bound += plan.share(stages[i].level);
  }
  return summarize(std::min(bound, 1.0), std::move(all));
}

}  // namespace filterlib::detail
