#include <algorithm>
#include <cmath>

#include <filterlib/detail/counter_table.hpp>

#include "format.hpp"
#include "sizing.hpp"

namespace filterlib::detail {
namespace {

constexpr unsigned lanes = 4;
constexpr unsigned lane_counters = 32;
constexpr unsigned line_counters = lanes * lane_counters;
constexpr unsigned max_lines_per_key = 16;

// Calls visit(line, 20 bits that pick its counters).
template <class Visit>
void for_each_line(CounterShape shape, std::uint64_t digest, Visit visit) {
  for (unsigned i = 0; i < shape.lines_per_key; ++i) {
    visit(reduce(digest, shape.lines), digest);
    digest = (digest ^ (digest >> 32U)) * 0x9e3779b97f4a7c15ULL;
  }
}

// Calls visit(word, the counter's shift within it).
template <class Word, class Visit>
void for_each_counter(std::span<Word> words, CounterShape shape, std::uint64_t digest, Visit visit) {
  for_each_line(shape, digest, [&](std::uint64_t line, std::uint64_t picks) {
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < lanes; ++lane, picks /= lane_counters)
      visit(words[line * 8 + lane * 2 + picks / 16 % 2], picks % 16 * 4);
  });
}

unsigned counter(std::uint64_t word, std::uint64_t shift) {
  return (word >> shift) & 15U;
}

std::uint64_t counters_in_use(const Table& counters) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t used = 0;
  for (std::uint64_t word : counters.as<std::uint64_t>()) {
    word |= word >> 2U;
    word |= word >> 1U;
    // The product's last byte is the sum of all bytes.
    used += (((word & each_byte) + ((word >> 4U) & each_byte)) * each_byte) >> 56U;
  }
  return used;
}

}  // namespace

CounterShape CounterShape::fit(const Target& target) {
  CounterShape best{unlimited, 1};
  // Four counters cut the rate by about 16 when half are in use, so only the nearest two choices can be best.
  const auto fewest =
      std::clamp(static_cast<unsigned>(-std::log2(target.error_rate) / lanes), 1U, max_lines_per_key - 1);
  for (const unsigned per_key : {fewest, fewest + 1}) {
    const std::uint64_t lines = least_size([&](std::uint64_t size) {
      return CounterShape{size, per_key}.error_rate(target.capacity) <= target.error_rate;
    });
    if (lines < best.lines) best = {lines, per_key};
  }
  return best;
}

double CounterShape::error_rate(std::uint64_t items) const {
  const double load = static_cast<double>(items) * lines_per_key / static_cast<double>(lines);
  return std::pow(blocked_error_rate(load, lanes, lane_counters), lines_per_key);
}

CounterTable::CounterTable(Reader& in)
    : shape_{in.number(1, Reader::max_size), static_cast<unsigned>(in.number(1, max_lines_per_key))},
      used_(in.number()),
      counters_(in.table(shape_.bytes())) {
  Reader::expect(used_ == counters_in_use(counters_));
}

void CounterTable::write(Writer& out) const {
  out.number(shape_.lines);
  out.number(shape_.lines_per_key);
  out.number(used_);
  out.table(counters_);
}

bool CounterTable::absorb(const CounterTable& other) {
  const auto words = counters_.as<std::uint64_t>();
  std::ranges::transform(words, other.counters_.as<std::uint64_t>(), words.begin(),
                         [&](std::uint64_t ours, std::uint64_t theirs) {
                           std::uint64_t sums = 0;
                           for (unsigned shift = 0; shift < 64; shift += 4) {
                             const unsigned sum = counter(ours, shift) + counter(theirs, shift);
                             sums |= std::uint64_t{std::min(sum, saturated)} << shift;
                           }
                           return sums;
                         });
  used_ = counters_in_use(counters_);
  return true;
}

StageInfo CounterTable::info(std::uint64_t capacity, std::uint64_t items) const {
  return {
      capacity, items, shape_.bytes(),
      static_cast<double>(used_) / static_cast<double>(shape_.lines * line_counters),
      shape_.error_rate(estimate_items(used_, lanes * shape_.lines_per_key, shape_.lines * line_counters))};
}

// The error rate follows the counters in use, not the items: repeats fill nothing, and saturated counters
// outlive their keys. The items only make sure that `capacity` keys fit.
bool CounterTable::has_room(std::uint64_t capacity, std::uint64_t items) {
  if (unlucky_use_ == 0) {
    const std::uint64_t cells = shape_.lines * line_counters;
    const double usual =
        expected_fill(capacity, lanes * shape_.lines_per_key, cells) * static_cast<double>(cells);
    usual_use_ = static_cast<std::uint64_t>(usual);
    unlucky_use_ = static_cast<std::uint64_t>(usual + 3 * std::sqrt(usual)) + 1;
  }
  return used_ < (items < capacity ? unlucky_use_ : usual_use_);
}

void CounterTable::prefetch(std::uint64_t digest) const {
  for_each_line(shape_, digest,
                [&](std::uint64_t line, std::uint64_t /*picks*/) { counters_.prefetch(line * 64); });
}

unsigned CounterTable::count(std::uint64_t digest) const {
  unsigned least = saturated;
  for_each_counter(
      counters_.as<std::uint64_t>(), shape_, digest,
      [&](std::uint64_t word, std::uint64_t shift) { least = std::min(least, counter(word, shift)); });
  return least;
}

void CounterTable::increment(std::uint64_t digest) {
  std::uint64_t started = 0;
  for_each_counter(counters_.as<std::uint64_t>(), shape_, digest,
                   [&](std::uint64_t& word, std::uint64_t shift) {
                     const unsigned old = counter(word, shift);
                     started += static_cast<std::uint64_t>(old == 0);
                     word += static_cast<std::uint64_t>(old != saturated) << shift;
                   });
  used_ += started;
}

// A false positive may pick one counter twice, so zero is guarded too.
void CounterTable::decrement(std::uint64_t digest) {
  std::uint64_t ended = 0;
  for_each_counter(counters_.as<std::uint64_t>(), shape_, digest,
                   [&](std::uint64_t& word, std::uint64_t shift) {
                     const unsigned old = counter(word, shift);
                     ended += static_cast<std::uint64_t>(old == 1);
                     word -= static_cast<std::uint64_t>(old != 0 && old != saturated) << shift;
                   });
  used_ -= ended;
}

}  // namespace filterlib::detail
