#include "sizing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <filterlib/detail/growth_plan.hpp>

#include "format.hpp"

namespace filterlib::detail {
namespace {

double power(double base, unsigned exponent) {
  double result = 1;
  for (; exponent != 0; exponent /= 2, base *= base)
    if (exponent % 2 != 0) result *= base;
  return result;
}

bool valid_capacity(std::uint64_t capacity) {
  return capacity >= 1 && capacity <= max_capacity;
}

bool valid_error_rate(double rate) {
  return rate >= min_error_rate && rate <= max_error_rate;
}

}  // namespace

// Sums over the Poisson distribution of a block's keys.
double blocked_error_rate(double load, unsigned lanes, unsigned lane_cells) {
  // Here exp(-load) nears underflow, and blocks are so evenly full that the mean will do.
  if (load > 600) return power(-std::expm1(-load / lane_cells), lanes);
  const auto last = static_cast<unsigned>(load + 10 * std::sqrt(load)) + 30;
  double chance = std::exp(-load);
  double clear = 1;
  double rate = 0;
  for (unsigned keys = 1; keys <= last; ++keys) {
    chance *= load / keys;
    clear *= 1 - 1.0 / lane_cells;
    rate += chance * power(1 - clear, lanes);
  }
  return rate;
}

double expected_fill(std::uint64_t items, unsigned probes, std::uint64_t cells) {
  return 1 - std::exp(-static_cast<double>(items) * probes / static_cast<double>(cells));
}

std::uint64_t estimate_items(std::uint64_t ones, unsigned probes, std::uint64_t cells) {
  const auto size = static_cast<double>(cells);
  // A full table has no finite estimate.
  const double fill = std::min(static_cast<double>(ones), size - 0.5) / size;
  return static_cast<std::uint64_t>(std::llround(-size / probes * std::log1p(-fill)));
}

Info summarize(double error_rate, std::vector<StageInfo> stages) {
  Info info{.error_rate = error_rate};
  for (const StageInfo& stage : stages) {
    info.capacity += stage.capacity;
    info.items += stage.items;
    info.bytes += stage.bytes;
    // A key that one stage claims never reaches the next, so stages' false positives hardly overlap.
    info.predicted_error_rate = std::min(1.0, info.predicted_error_rate + stage.predicted_error_rate);
  }
  info.stages = std::move(stages);
  return info;
}

void throw_full() {
  throw FullError("the filter is full and may not grow");
}

Target Target::checked(std::uint64_t capacity, double error_rate) {
  if (!valid_capacity(capacity)) throw ArgumentError("the capacity must be from 1 to 2^40 keys");
  if (!valid_error_rate(error_rate)) throw ArgumentError("the error rate must be from 1e-12 to 0.5");
  return {capacity, error_rate};
}

Target Target::read(Reader& in) {
  const Target target{in.number(1, max_capacity), in.real()};
  Reader::expect(target.error_rate >= 0 && target.error_rate <= 1);
  return target;
}

void Target::write(Writer& out) const {
  out.number(capacity);
  out.real(error_rate);
}

GrowthPlan::GrowthPlan(std::uint64_t capacity, double error_rate, Growth growth)
    : target_(Target::checked(capacity, error_rate)), growth_(growth) {}

GrowthPlan::GrowthPlan(Reader& in)
    : target_(Target::read(in)),
      growth_{static_cast<std::uint32_t>(in.number(0, Growth::automatic)), in.number()} {
  Reader::expect(valid_error_rate(target_.error_rate));
}

void GrowthPlan::write(Writer& out) const {
  target_.write(out);
  out.number(growth_.expansion);
  out.number(growth_.max_bytes);
}

// The shares telescope: 4/(i+4) - 4/(i+5). A geometric series would cost each stage a fixed number of bits a
// key more than the last, without end; this costs the logarithm.
double GrowthPlan::share(std::size_t level) const {
  if (growth_.expansion == Growth::never) return target_.error_rate;
  return target_.error_rate * 4 / static_cast<double>((level + 4) * (level + 5));
}

std::optional<Target> GrowthPlan::next(std::size_t level, std::uint64_t last_capacity) const {
  if (growth_.expansion == Growth::never || level >= Growth::max_stages) return std::nullopt;
  std::uint64_t factor = growth_.expansion;
  if (factor == Growth::automatic) factor = last_capacity < 500'000 ? 4 : 2;
  return Target{last_capacity > max_capacity / factor ? max_capacity : last_capacity * factor, share(level)};
}

void GrowthPlan::require_mergeable(const GrowthPlan& other) const {
  const auto describe = [](std::uint32_t expansion) {
    return expansion == Growth::automatic ? "automatic" : std::to_string(expansion);
  };
  require_same("starting capacity", target_.capacity, other.target_.capacity);
  require_same("error rate", target_.error_rate, other.target_.error_rate);
  require_same("expansion", describe(growth_.expansion), describe(other.growth_.expansion));
}

void GrowthPlan::require(std::uint64_t bytes) const {
  if (allows(bytes)) return;
  throw FullError("the filter needs " + std::to_string(bytes) + " bytes, and the limit is " +
                  std::to_string(growth_.max_bytes));
}

}  // namespace filterlib::detail
