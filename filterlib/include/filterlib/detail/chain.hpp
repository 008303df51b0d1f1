// The stages of a growing filter, in order of level. The members are defined inside the library.
//
// A StageTable is made from its shape or a Reader, and has shape(), write(), prefetch(), info() and
// absorb(another of its shape), which may fail. A shape has bytes() and next(target, growth factor).
#pragma once

#include <cstdint>
#include <vector>

#include <filterlib/detail/growth_plan.hpp>
#include <filterlib/filter.hpp>

namespace filterlib::detail {

template <class StageTable>
struct Chain {
  struct Stage {
    // How many growths led to this stage. Only a merge puts two stages on one level.
    std::uint64_t level;
    std::uint64_t capacity;
    std::uint64_t items;
    StageTable table;

    std::uint64_t room() const { return items < capacity ? capacity - items : 0; }
  };

  template <class FirstShape>
  Chain(const GrowthPlan& growth_plan, FirstShape first_shape);
  explicit Chain(Reader& in);
  void write(Writer& out) const;

  // `other_bytes` is memory outside the stages that counts toward the limit.
  bool grow(std::uint64_t other_bytes = 0);
  void merge(const Chain& other, std::uint64_t other_bytes = 0);

  void prefetch(std::uint64_t digest) const;
  std::uint64_t items() const;
  std::uint64_t bytes() const;
  std::uint64_t next_stage_bytes() const;
  Info info() const;

  GrowthPlan plan;
  std::vector<Stage> stages;

 private:
  // The target and shape of the stage to come, if any.
  auto next() const;
};

}  // namespace filterlib::detail
