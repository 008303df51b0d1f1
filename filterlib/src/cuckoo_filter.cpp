#include <algorithm>
#include <bit>
#include <map>

#include <filterlib/cuckoo_filter.hpp>

#include "batch.hpp"
#include "chain.hpp"

namespace filterlib {

using namespace detail;

namespace {

using Stage = Chain<CuckooTable>::Stage;

// A node of the side table with its share of the index.
constexpr std::uint64_t aside_entry_bytes = 48;
// How many keys may be set aside because they met bad luck in a stage that is not yet full.
constexpr std::size_t unlucky_keys = 32;

GrowthPlan plan_for(std::uint64_t capacity, double error_rate, Growth growth) {
  if (growth.expansion != Growth::automatic && growth.expansion != Growth::never)
    growth.expansion = std::bit_ceil(std::min(growth.expansion, 1U << 31U));
  return {capacity, error_rate, growth};
}

auto first_shape(const CuckooOptions& options) {
  return [options](const Target& target) {
    return CuckooShape::fit(target, options.bucket_size, options.max_iterations, options.fingerprint_bits);
  };
}

bool nests(const CuckooShape& earlier, const CuckooShape& later) {
  return earlier.first_buckets == later.first_buckets && earlier.first_bits == later.first_bits &&
         earlier.bucket_size == later.bucket_size && earlier.doublings <= later.doublings &&
         earlier.bits <= later.bits;
}

// Whether the stages would still nest with `theirs` merged in by level.
bool interleave(const std::vector<Stage>& ours, const std::vector<Stage>& theirs) {
  return std::ranges::all_of(ours, [&](const Stage& a) {
    return std::ranges::all_of(theirs, [&](const Stage& b) {
      return a.level <= b.level ? nests(a.table.shape(), b.table.shape())
                                : nests(b.table.shape(), a.table.shape());
    });
  });
}

// A file can hold any count, and one that wrapped round would lose its key.
std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) {
  return a + std::min(b, unlimited - a);
}

enum class Effort : std::uint8_t { free_slot, move_others };

bool add(Stage& stage, const CuckooTable::Entry& entry, Effort effort) {
  if (stage.items >= stage.table.shape().max_items) return false;
  if (!(effort == Effort::free_slot ? stage.table.place(entry) : stage.table.force(entry))) return false;
  ++stage.items;
  return true;
}

}  // namespace

CuckooFilter::CuckooFilter(std::uint64_t capacity, double error_rate, const CuckooOptions& options,
                           const Hasher& hasher)
    : Filter(static_kind, hasher),
      chain_(plan_for(capacity, error_rate, options.growth), first_shape(options)) {}

CuckooFilter::CuckooFilter(Reader& in)
    : Filter(static_kind, in.hasher()), chain_(in), removals_(in.number()) {
  const CuckooShape* earlier = &chain_.stages.front().table.shape();
  for (const Stage& stage : chain_.stages) {
    // Tying the slots to the capacity, which has a limit, keeps the size of later stages from overflowing.
    Reader::expect(nests(*earlier, stage.table.shape()) &&
                   stage.table.shape().slots() <= stage.capacity * 256);
    Reader::expect(stage.items == stage.table.count_entries());
    earlier = &stage.table.shape();
  }
  for (std::uint64_t left = in.number(); left > 0; --left) {
    in.charge(aside_entry_bytes);
    const std::uint64_t digest = in.number();
    Reader::expect(aside_.emplace(digest, in.number(1)).second);
  }
}

void CuckooFilter::write(Writer& out) const {
  chain_.write(out);
  out.number(removals_);
  out.number(aside_.size());
  // In order, so that equal filters give equal files.
  for (const auto& [digest, copies] : std::map(aside_.begin(), aside_.end())) {
    out.number(digest);
    out.number(copies);
  }
}

std::uint64_t CuckooFilter::bytes_for(std::uint64_t capacity, double error_rate,
                                      const CuckooOptions& options) {
  return first_shape(options)(plan_for(capacity, error_rate, options.growth).first()).bytes();
}

Outcome CuckooFilter::insert(Key key) {
  return insert_digest(hasher().digest(key), false);
}

std::size_t CuckooFilter::insert(Keys keys, std::span<Outcome> outcomes) {
  return insert_all(keys, outcomes, false);
}

Outcome CuckooFilter::test_and_insert(Key key) {
  return insert_digest(hasher().digest(key), true);
}

std::size_t CuckooFilter::test_and_insert(Keys keys, std::span<Outcome> outcomes) {
  return insert_all(keys, outcomes, true);
}

Removal CuckooFilter::remove(Key key) {
  return remove_digest(hasher().digest(key));
}

void CuckooFilter::remove(Keys keys, std::span<Removal> results) {
  answer_each(hasher(), keys, results, prefetcher(chain_),
              [&](std::uint64_t digest) { return remove_digest(digest); });
}

bool CuckooFilter::may_contain(Key key) const {
  return count(key) != 0;
}

void CuckooFilter::may_contain(Keys keys, std::span<std::uint8_t> results) const {
  answer_each(hasher(), keys, results, prefetcher(chain_),
              [&](std::uint64_t digest) { return count_digest(digest) != 0; });
}

std::uint64_t CuckooFilter::count(Key key) const {
  return count_digest(hasher().digest(key));
}

void CuckooFilter::count(Keys keys, std::span<std::uint64_t> counts) const {
  answer_each(hasher(), keys, counts, prefetcher(chain_),
              [&](std::uint64_t digest) { return count_digest(digest); });
}

void CuckooFilter::compact() {
  while (chain_.stages.size() > 1 && drain_last_stage()) chain_.stages.pop_back();
  removals_ = 0;
}

void CuckooFilter::merge(const CuckooFilter& other) {
  require_mergeable(other);
  chain_.plan.require_mergeable(other.chain_.plan);
  require_same("bucket size", options().bucket_size, other.options().bucket_size);
  require_same("fingerprint bits", options().fingerprint_bits, other.options().fingerprint_bits);
  require_same("max iterations", options().max_iterations, other.options().max_iterations);
  require_same("buckets", buckets(), other.buckets());
  if (!interleave(chain_.stages, other.chain_.stages))
    throw ArgumentError("cannot merge filters that grew by different steps");
  auto aside = aside_;
  for (const auto& [digest, copies] : other.aside_) aside[digest] = saturated_sum(aside[digest], copies);
  chain_.merge(other.chain_, aside.size() * aside_entry_bytes);
  aside_ = std::move(aside);
}

Info CuckooFilter::info() const {
  Info info = chain_.info();
  info.items = size();
  info.bytes = bytes();
  return info;
}

std::uint64_t CuckooFilter::size() const {
  std::uint64_t items = chain_.items();
  for (const auto& [digest, copies] : aside_) items = saturated_sum(items, copies);
  return items;
}

std::uint64_t CuckooFilter::bytes() const {
  return chain_.bytes() + aside_.size() * aside_entry_bytes;
}

CuckooOptions CuckooFilter::options() const {
  const CuckooShape& shape = chain_.stages.front().table.shape();
  return {shape.bucket_size, shape.max_iterations, shape.first_bits, chain_.plan.growth()};
}

std::uint64_t CuckooFilter::next_stage_bytes() const {
  return chain_.next_stage_bytes();
}

std::uint64_t CuckooFilter::copies_in_stages(std::uint64_t digest) const {
  std::uint64_t copies = 0;
  for (const Stage& stage : chain_.stages) copies += stage.table.count(stage.table.locate(digest));
  return copies;
}

std::uint64_t CuckooFilter::count_digest(std::uint64_t digest) const {
  const auto aside = aside_.empty() ? aside_.end() : aside_.find(digest);
  return saturated_sum(copies_in_stages(digest), aside == aside_.end() ? 0 : aside->second);
}

Outcome CuckooFilter::insert_digest(std::uint64_t digest, bool only_if_absent) {
  const std::uint64_t copies = copies_in_stages(digest);
  if (only_if_absent && (copies != 0 || aside_.contains(digest))) return Outcome::present;
  const Stage& last = chain_.stages.back();
  // Copies that filled both their buckets could never be moved aside for another key.
  if (copies >= std::min(2U, last.table.shape().bucket_size)) return set_aside(digest);
  if (place(digest)) return Outcome::added;
  if (last.room() != 0 && aside_.size() < unlucky_keys) return set_aside(digest);
  return chain_.grow(aside_.size() * aside_entry_bytes) && place(digest) ? Outcome::added : Outcome::full;
}

std::size_t CuckooFilter::insert_all(Keys keys, std::span<Outcome> outcomes, bool only_if_absent) {
  answer_each(hasher(), keys, outcomes, prefetcher(chain_),
              [&](std::uint64_t digest) { return insert_digest(digest, only_if_absent); });
  return static_cast<std::size_t>(std::ranges::count(outcomes, Outcome::added));
}

// Earlier stages were full once, so only room that removals have freed there is worth a look.
bool CuckooFilter::place(std::uint64_t digest) {
  for (Stage& stage : chain_.stages) {
    const Effort effort = &stage == &chain_.stages.back() ? Effort::move_others : Effort::free_slot;
    if (add(stage, stage.table.locate(digest), effort)) return true;
  }
  return false;
}

Outcome CuckooFilter::set_aside(std::uint64_t digest) {
  if (!aside_.contains(digest) && !chain_.plan.allows(bytes() + aside_entry_bytes)) return Outcome::full;
  std::uint64_t& copies = aside_[digest];
  copies = saturated_sum(copies, 1);
  return Outcome::added;
}

// Takes the most exact match. If that entry was another key's, then, as the tables nest, that key also
// matches the entry that this one leaves behind.
Removal CuckooFilter::remove_digest(std::uint64_t digest) {
  if (const auto aside = aside_.find(digest); aside != aside_.end()) {
    if (--aside->second == 0) aside_.erase(aside);
  } else {
    auto home = chain_.stages.rbegin();
    while (home != chain_.stages.rend() && !home->table.erase(home->table.locate(digest))) ++home;
    if (home == chain_.stages.rend()) return Removal::absent;
    --home->items;
  }
  ++removals_;
  return Removal::removed;
}

// Fills the earlier stages one after another, each until an entry does not fit.
bool CuckooFilter::drain_last_stage() {
  Stage& last = chain_.stages.back();
  Stage* host = chain_.stages.data();
  for (std::uint64_t slot = 0; slot < last.table.shape().slots() && host != &last;) {
    const auto entry = host->table.adopt(last.table, slot);
    if (!entry) {
      ++slot;
    } else if (add(*host, *entry, Effort::move_others)) {
      last.table.erase_slot(slot++);
      --last.items;
    } else {
      ++host;
    }
  }
  return host != &last;
}

}  // namespace filterlib
