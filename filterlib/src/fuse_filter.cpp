#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <filterlib/detail/growth_plan.hpp>
#include <filterlib/fuse_filter.hpp>

#include "batch.hpp"
#include "format.hpp"
#include "sizing.hpp"

namespace filterlib {

using namespace detail;

namespace {

constexpr unsigned max_segment_shift = 18;
constexpr unsigned max_bits = 40;

// Sorted hashes visit the cells in order, which is what makes building fast. Hashes are uniform, so one pass
// over their top bits leaves only short runs to sort.
void sort_hashes(std::vector<std::uint64_t>& hashes) {
  const std::size_t runs = std::min<std::size_t>(hashes.size() / 16 + 1, 1 << 18);
  std::vector<std::size_t> ends(runs + 1);
  for (const std::uint64_t hash : hashes) ++ends[reduce(hash, runs) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint64_t> sorted(hashes.size());
  for (const std::uint64_t hash : hashes) sorted[ends[reduce(hash, runs)]++] = hash;
  for (std::size_t run = 0, start = 0; run < runs; start = ends[run++])
    std::sort(sorted.data() + start, sorted.data() + ends[run]);
  hashes = std::move(sorted);
}

}  // namespace

// The constants are the paper's.
FuseShape FuseShape::fit(std::uint64_t items, double error_rate) {
  Target::checked(std::max<std::uint64_t>(items, 1), error_rate);
  const double count = std::max(2.0, static_cast<double>(items));
  const unsigned shift =
      std::min(max_segment_shift, static_cast<unsigned>(std::log(count) / std::log(3.33) + 2.25));
  const double cells = count * std::max(1.125, 0.875 + 0.25 * std::log(1e6) / std::log(count));
  const auto segments = static_cast<std::uint64_t>(std::ceil(cells / (1U << shift)));
  return {std::max<std::uint64_t>(segments, 3), shift,
          static_cast<unsigned>(std::ceil(-std::log2(error_rate)))};
}

std::array<std::uint64_t, 3> FuseShape::cells_of(std::uint64_t hash) const {
  const std::uint64_t length = 1ULL << segment_shift;
  const std::uint64_t first = reduce(hash, (segments - 2) << segment_shift);
  const std::uint64_t offsets = hash * 0x9e3779b97f4a7c15ULL;
  return {first, (first + length) ^ ((offsets >> 46U) & (length - 1)),
          (first + 2 * length) ^ (hash & (length - 1))};
}

FuseFilter::FuseFilter(Keys keys, double error_rate, const Hasher& hasher) : Filter(static_kind, hasher) {
  std::vector<std::uint64_t> hashes(keys.size());
  // Each attempt succeeds nearly always. Should several fail, more cells make the next one easier.
  for (;; ++attempt_) {
    hashes.resize(keys.size());
    hasher.digest(keys, 0, hashes);
    for (std::uint64_t& hash : hashes) hash = rehash(hash);
    sort_hashes(hashes);
    hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
    items_ = hashes.size();
    shape_ = FuseShape::fit(items_, error_rate);
    shape_.segments += attempt_ / 2;
    if (build(hashes)) return;
  }
}

FuseFilter::FuseFilter(Reader& in)
    : Filter(static_kind, in.hasher()),
      items_(in.number(0, max_capacity)),
      attempt_(in.number()),
      shape_{in.number(3, Reader::max_size >> max_segment_shift),
             static_cast<unsigned>(in.number(0, max_segment_shift)),
             static_cast<unsigned>(in.number(1, max_bits))},
      cells_(in.table(shape_.bytes())) {}

void FuseFilter::write(Writer& out) const {
  out.number(items_);
  out.number(attempt_);
  out.number(shape_.segments);
  out.number(shape_.segment_shift);
  out.number(shape_.bits);
  out.table(cells_);
}

std::uint64_t FuseFilter::bytes_for(std::uint64_t count, double error_rate) {
  return FuseShape::fit(count, error_rate).bytes();
}

bool FuseFilter::may_contain(Key key) const {
  return test(hasher().digest(key));
}

void FuseFilter::may_contain(Keys keys, std::span<std::uint8_t> results) const {
  const auto prefetch = [&](std::uint64_t digest) {
    for (const std::uint64_t cell : shape_.cells_of(rehash(digest))) cells_.prefetch(cell * shape_.bits / 8);
  };
  answer_each(hasher(), keys, results, prefetch, [&](std::uint64_t digest) { return test(digest); });
}

Info FuseFilter::info() const {
  const double rate = std::ldexp(1.0, -static_cast<int>(shape_.bits));
  const double fill = static_cast<double>(items_) / static_cast<double>(shape_.cells());
  return summarize(rate, {{items_, items_, shape_.bytes(), fill, items_ == 0 ? 0 : rate}});
}

// Peels off keys that have a cell to themselves, then gives them their cells in the opposite order. Uses up
// `hashes`, and fails if some keys cannot be peeled.
bool FuseFilter::build(std::vector<std::uint64_t>& hashes) {
  Table sum_table(shape_.cells() * 8);
  Table degree_table(shape_.cells());
  const auto sums = sum_table.as<std::uint64_t>();  // The XOR of a cell's keys: with one left, that key.
  const auto degrees = degree_table.as<std::uint8_t>();
  for (const std::uint64_t hash : hashes) {
    for (const std::uint64_t cell : shape_.cells_of(hash)) {
      sums[cell] ^= hash;
      if (++degrees[cell] == 0) return false;
    }
  }
  hashes = std::vector<std::uint64_t>();

  // A cell joins the queue at most once, when it is down to one key. The front of the queue is reused for the
  // cells that were peeled.
  Table queue_table((shape_.cells() + 1) * 8);
  const auto queue = queue_table.as<std::uint64_t>();
  std::uint64_t queued = 0;
  const auto offer = [&](std::uint64_t cell) {
    queue[queued] = cell;
    queued += degrees[cell] == 1 ? 1 : 0;
  };
  for (std::uint64_t cell = 0; cell < shape_.cells(); ++cell) offer(cell);
  constexpr std::uint64_t ahead = 16;
  std::uint64_t peeled = 0;
  for (std::uint64_t next = 0; next < queued; ++next) {
    if (next + 2 * ahead < queued) sum_table.prefetch(queue[next + 2 * ahead] * 8);
    if (next + ahead < queued) {
      for (const std::uint64_t cell : shape_.cells_of(sums[queue[next + ahead]])) {
        sum_table.prefetch(cell * 8);
        degree_table.prefetch(cell);
      }
    }
    const std::uint64_t own = queue[next];
    if (degrees[own] != 1) continue;
    const std::uint64_t hash = sums[own];
    for (const std::uint64_t cell : shape_.cells_of(hash)) {
      sums[cell] ^= hash;
      --degrees[cell];
      offer(cell);
    }
    sums[own] = hash;
    queue[peeled++] = own;
  }
  if (peeled != items_) return false;

  cells_ = Table(shape_.bytes());
  while (peeled-- > 0) {
    if (peeled >= ahead) sum_table.prefetch(queue[peeled - ahead] * 8);
    cells_.flip_bits(queue[peeled] * shape_.bits, mismatch(sums[queue[peeled]]));
  }
  return true;
}

std::uint64_t FuseFilter::rehash(std::uint64_t digest) const {
  return attempt_ == 0 ? digest : mix(digest + attempt_);
}

// The fingerprint XOR the key's three cells.
std::uint64_t FuseFilter::mismatch(std::uint64_t hash) const {
  std::uint64_t value = mix(hash);
  for (const std::uint64_t cell : shape_.cells_of(hash)) value ^= cells_.read_bits(cell * shape_.bits);
  return value & ((1ULL << shape_.bits) - 1);
}

bool FuseFilter::test(std::uint64_t digest) const {
  return items_ != 0 && mismatch(rehash(digest)) == 0;
}

}  // namespace filterlib
