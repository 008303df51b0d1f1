// The rule that sizes each stage of a growing filter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <filterlib/filter.hpp>

namespace filterlib::detail {

// What a table is sized for.
struct Target {
  std::uint64_t capacity = 0;
  double error_rate = 0;

  // Throws ArgumentError outside the library's limits.
  static Target checked(std::uint64_t capacity, double error_rate);
  static Target read(Reader& in);
  void write(Writer& out) const;
};

class GrowthPlan {
 public:
  GrowthPlan(std::uint64_t capacity, double error_rate, Growth growth);
  explicit GrowthPlan(Reader& in);
  void write(Writer& out) const;

  Target first() const { return {target_.capacity, share(0)}; }
  // The stage at a level from 1 up, or nothing if the filter may not have one.
  std::optional<Target> next(std::size_t level, std::uint64_t last_capacity) const;
  double share(std::size_t level) const;

  bool allows(std::uint64_t bytes) const { return bytes <= growth_.max_bytes; }
  // Throws FullError unless allows(bytes).
  void require(std::uint64_t bytes) const;

  // Throws ArgumentError unless both plans make the same stages.
  void require_mergeable(const GrowthPlan& other) const;

  const Target& target() const { return target_; }
  const Growth& growth() const { return growth_; }
  void set_max_bytes(std::uint64_t bytes) { growth_.max_bytes = bytes; }

 private:
  Target target_;
  Growth growth_;
};

}  // namespace filterlib::detail
