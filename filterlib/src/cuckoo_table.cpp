#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include <filterlib/detail/cuckoo_table.hpp>

#include "format.hpp"

namespace filterlib::detail {
namespace {

constexpr std::array<unsigned, 5> widths{8, 12, 16, 24, 32};
constexpr unsigned max_bucket_size = 255;
constexpr unsigned most_iterations = 65535;

bool valid_width(unsigned bits) {
  return std::ranges::find(widths, bits) != widths.end();
}

// A little under the load at which inserts were measured to start failing. Shorter walks fail sooner.
double planned_load(unsigned bucket_size, unsigned max_iterations) {
  constexpr std::array<double, 5> loads{0.45, 0.84, 0.91, 0.94, 0.95};
  const double impatience = std::max(1.0, std::pow(500.0 / max_iterations, 0.2));
  return std::pow(loads[std::min<std::size_t>(bucket_size, loads.size()) - 1], impatience);
}

// Widens the fingerprint until the planned load meets the rate, and says whether it does.
bool widen(CuckooShape& shape, double error_rate, unsigned widest) {
  const auto slots = static_cast<double>(shape.slots());
  const double planned = slots * planned_load(shape.bucket_size, shape.max_iterations);
  for (const unsigned bits : widths) {
    if (bits < shape.bits || bits > widest) continue;
    shape.bits = bits;
    if (shape.doublings == 0 && shape.max_items == 0) shape.first_bits = bits;
    const double allowed = error_rate / shape.error_rate(1);
    if (allowed >= planned || bits == widest) {
      shape.max_items = static_cast<std::uint64_t>(std::clamp(allowed, 1.0, slots));
      return allowed >= planned;
    }
  }
  return false;
}

CuckooShape read_shape(Reader& in) {
  const auto small = [&](unsigned least, unsigned most) {
    return static_cast<unsigned>(in.number(least, most));
  };
  constexpr std::uint64_t max_buckets = 1ULL << 48U;
  const CuckooShape shape{in.number(1, max_buckets),
                          small(8, 32),
                          small(1, max_bucket_size),
                          small(1, most_iterations),
                          small(0, 48),
                          small(8, 32),
                          in.number(1)};
  Reader::expect(valid_width(shape.first_bits) && valid_width(shape.bits) && shape.first_bits <= shape.bits &&
                 shape.first_buckets <= max_buckets >> shape.doublings);
  return shape;
}

}  // namespace

CuckooShape CuckooShape::fit(const Target& target, unsigned bucket_size, unsigned max_iterations,
                             unsigned bits) {
  if (bucket_size < 1 || bucket_size > max_bucket_size)
    throw ArgumentError("the bucket size must be from 1 to 255");
  if (max_iterations < 1 || max_iterations > most_iterations)
    throw ArgumentError("the number of iterations must be from 1 to 65535");
  if (bits != 0 && !valid_width(bits))
    throw ArgumentError("a fingerprint must have 8, 12, 16, 24 or 32 bits");
  const double buckets =
      static_cast<double>(target.capacity) / (bucket_size * planned_load(bucket_size, max_iterations));
  CuckooShape shape{.first_buckets = static_cast<std::uint64_t>(std::ceil(buckets)),
                    .bucket_size = bucket_size,
                    .max_iterations = max_iterations,
                    .bits = bits};
  if (!widen(shape, target.error_rate, bits == 0 ? widths.back() : bits)) {
    throw ArgumentError("a cuckoo filter cannot meet so low an error rate with fingerprints of " +
                        std::to_string(shape.bits) + " bits and buckets of " + std::to_string(bucket_size));
  }
  return shape;
}

// Past the widest fingerprint, a table keeps to its share of the rate by holding fewer items.
CuckooShape CuckooShape::next(const Target& target, std::uint64_t factor) const {
  CuckooShape shape = *this;
  shape.doublings += static_cast<unsigned>(std::bit_width(factor)) - 1;
  widen(shape, target.error_rate, widths.back());
  return shape;
}

// A query meets the items of two buckets. The bits that the first table keeps are never all zero.
double CuckooShape::error_rate(std::uint64_t items) const {
  const auto fingerprints = static_cast<double>(((1ULL << first_bits) - 1) << (bits - first_bits));
  return 2 * static_cast<double>(items) / (static_cast<double>(buckets()) * fingerprints);
}

CuckooTable::Lanes::Lanes(const CuckooShape& shape) : count(std::min(64 / shape.bits, shape.bucket_size)) {
  for (unsigned lane = 0; lane < count; ++lane) lowest |= 1ULL << (lane * shape.bits);
  highest = lowest << (shape.bits - 1);
}

CuckooTable::CuckooTable(const CuckooShape& shape) : shape_(shape), slots_(shape.bytes()) {}

CuckooTable::CuckooTable(Reader& in) : shape_(read_shape(in)), slots_(in.table(shape_.bytes())) {}

void CuckooTable::write(Writer& out) const {
  out.number(shape_.first_buckets);
  for (const unsigned field :
       {shape_.first_bits, shape_.bucket_size, shape_.max_iterations, shape_.doublings, shape_.bits})
    out.number(field);
  out.number(shape_.max_items);
  out.table(slots_);
}

bool CuckooTable::absorb(const CuckooTable& other) {
  CuckooTable both = *this;
  for (std::uint64_t slot = 0; slot < shape_.slots(); ++slot) {
    const auto entry = adopt(other, slot);
    if (entry && !both.force(*entry)) return false;
  }
  *this = std::move(both);
  return true;
}

StageInfo CuckooTable::info(std::uint64_t capacity, std::uint64_t items) const {
  return {capacity, items, shape_.bytes(), static_cast<double>(items) / static_cast<double>(shape_.slots()),
          shape_.error_rate(items)};
}

std::uint64_t CuckooTable::count_entries() const {
  std::uint64_t entries = shape_.slots();
  for (std::uint64_t bucket = 0; bucket < shape_.buckets(); ++bucket) entries -= count_in(bucket, 0);
  return entries;
}

CuckooTable::Entry CuckooTable::locate(std::uint64_t digest) const {
  const std::uint64_t least = 1ULL << (32 - shape_.first_bits);
  const std::uint64_t widest = least + (((digest & 0xffffffffU) * ((1ULL << 32U) - least)) >> 32U);
  return entry_at(reduce(digest, shape_.buckets()), static_cast<std::uint32_t>(widest >> (32 - shape_.bits)));
}

std::optional<CuckooTable::Entry> CuckooTable::adopt(const CuckooTable& source, std::uint64_t slot) const {
  const std::uint32_t fingerprint = source.get(slot) >> (source.shape_.bits - shape_.bits);
  if (fingerprint == 0) return std::nullopt;
  return entry_at((slot / shape_.bucket_size) >> (source.shape_.doublings - shape_.doublings), fingerprint);
}

// The first table's part of the bucket number is reflected, which works for any size; the appended bits are
// flipped. Doing either twice leads back.
CuckooTable::Entry CuckooTable::entry_at(std::uint64_t bucket, std::uint32_t fingerprint) const {
  const unsigned doublings = shape_.doublings;
  const std::uint64_t offset =
      reduce(mix(fingerprint >> (shape_.bits - shape_.first_bits)), shape_.buckets());
  const std::uint64_t pivot = offset >> doublings;
  const std::uint64_t high = bucket >> doublings;
  const std::uint64_t reflected = pivot - high + (shape_.first_buckets & -std::uint64_t{pivot < high});
  return {bucket, (reflected << doublings) | ((bucket ^ offset) & ((1ULL << doublings) - 1)), fingerprint};
}

void CuckooTable::prefetch(std::uint64_t digest) const {
  const Entry entry = locate(digest);
  prefetch_bucket(entry.bucket);
  prefetch_bucket(entry.other_bucket);
}

// A word may straddle two cache lines.
void CuckooTable::prefetch_bucket(std::uint64_t bucket) const {
  const std::uint64_t byte = bucket * shape_.bucket_size * shape_.bits / 8;
  slots_.prefetch(byte);
  slots_.prefetch(byte + 7);
}

[[gnu::flatten]] unsigned CuckooTable::count(const Entry& entry) const {
  const unsigned copies = count_in(entry.bucket, entry.fingerprint);
  return entry.other_bucket == entry.bucket ? copies
                                            : copies + count_in(entry.other_bucket, entry.fingerprint);
}

bool CuckooTable::erase(const Entry& entry) {
  return replace_in(entry.bucket, entry.fingerprint, 0) ||
         replace_in(entry.other_bucket, entry.fingerprint, 0);
}

// Taking the emptier bucket puts off the need to move entries.
[[gnu::flatten]] bool CuckooTable::place(const Entry& entry) {
  const bool other = count_in(entry.other_bucket, 0) > count_in(entry.bucket, 0);
  return replace_in(other ? entry.other_bucket : entry.bucket, 0, entry.fingerprint);
}

// A random walk whose choices follow from the entry, so it can be retraced and always goes the same way.
bool CuckooTable::force(const Entry& entry) {
  if (place(entry) || step_aside(entry.other_bucket, entry.fingerprint)) return true;
  const std::uint64_t seed = mix(entry.bucket) + entry.fingerprint;
  const auto victim = [&](std::uint64_t bucket, unsigned step) {
    return bucket * shape_.bucket_size + reduce(mix(seed + step), shape_.bucket_size);
  };
  std::uint64_t bucket = entry.bucket;
  std::uint32_t homeless = entry.fingerprint;
  unsigned step = 0;
  for (; step < shape_.max_iterations; ++step) {
    if (replace_in(bucket, 0, homeless) || step_aside(bucket, homeless)) return true;
    homeless = exchange(victim(bucket, step), homeless);
    bucket = entry_at(bucket, homeless).other_bucket;
  }
  while (step-- > 0) {
    bucket = entry_at(bucket, homeless).other_bucket;
    homeless = exchange(victim(bucket, step), homeless);
  }
  return false;
}

// Makes room in a full bucket if one of its first entries has room in its other bucket. Those cache misses
// overlap, where the steps of a walk cannot.
bool CuckooTable::step_aside(std::uint64_t bucket, std::uint32_t fingerprint) {
  std::array<Entry, 4> residents{};
  const std::size_t count = std::min<std::size_t>(residents.size(), shape_.bucket_size);
  const std::uint64_t first = bucket * shape_.bucket_size;
  for (std::size_t i = 0; i < count; ++i) {
    residents[i] = entry_at(bucket, get(first + i));
    prefetch_bucket(residents[i].other_bucket);
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (!replace_in(residents[i].other_bucket, 0, residents[i].fingerprint)) continue;
    exchange(first + i, fingerprint);
    return true;
  }
  return false;
}

std::uint64_t CuckooTable::word_at(std::uint64_t slot) const {
  return slots_.read_bits(slot * shape_.bits);
}

std::uint32_t CuckooTable::get(std::uint64_t slot) const {
  return static_cast<std::uint32_t>(word_at(slot) & ((1ULL << shape_.bits) - 1));
}

std::uint32_t CuckooTable::exchange(std::uint64_t slot, std::uint32_t fingerprint) {
  const std::uint32_t old = get(slot);
  slots_.flip_bits(slot * shape_.bits, old ^ fingerprint);
  return old;
}

// The highest bit of each lane that holds the fingerprint, among the bucket's slots from `first` on.
std::uint64_t CuckooTable::matches(std::uint64_t bucket, unsigned first, std::uint32_t fingerprint) const {
  const std::uint64_t differences =
      word_at(bucket * shape_.bucket_size + first) ^ (fingerprint * lanes_.lowest);
  const std::uint64_t rest = lanes_.highest - lanes_.lowest;
  const std::uint64_t equal = ~(((differences & rest) + rest) | differences) & lanes_.highest;
  const unsigned left = shape_.bucket_size - first;
  return left < lanes_.count ? equal & ((1ULL << (left * shape_.bits)) - 1) : equal;
}

unsigned CuckooTable::count_in(std::uint64_t bucket, std::uint32_t fingerprint) const {
  const auto count_word = [&](unsigned first) {
    // The product's last lane is the sum of all lanes.
    const std::uint64_t sums = (matches(bucket, first, fingerprint) >> (shape_.bits - 1)) * lanes_.lowest;
    return static_cast<unsigned>(sums >> ((lanes_.count - 1) * shape_.bits)) & 0xffU;
  };
  if (lanes_.count == shape_.bucket_size) return count_word(0);
  unsigned total = 0;
  for (unsigned first = 0; first < shape_.bucket_size; first += lanes_.count) total += count_word(first);
  return total;
}

bool CuckooTable::replace_in(std::uint64_t bucket, std::uint32_t old, std::uint32_t fingerprint) {
  for (unsigned first = 0; first < shape_.bucket_size; first += lanes_.count) {
    const std::uint64_t found = matches(bucket, first, old);
    if (found == 0) continue;
    const unsigned shift = static_cast<unsigned>(std::countr_zero(found)) + 1 - shape_.bits;
    slots_.flip_bits((bucket * shape_.bucket_size + first) * shape_.bits,
                     std::uint64_t{old ^ fingerprint} << shift);
    return true;
  }
  return false;
}

}  // namespace filterlib::detail
