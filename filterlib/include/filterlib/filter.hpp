// What all filters share: the query, statistics, saving and loading.
//
// `may_contain` is never wrong when it says no. A batched call gives the same results, and leaves the same
// state, as single calls made from left to right. The same calls in the same order always build the same
// filter. Unless a filter's header says more, const calls may run together and any other call needs the
// filter to itself. Filters can be moved but not copied.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <filterlib/error.hpp>
#include <filterlib/hash.hpp>

namespace filterlib {

namespace detail {
class Reader;
class Writer;
}  // namespace detail

// Constructors throw ArgumentError outside these limits.
inline constexpr std::uint64_t max_capacity = 1ULL << 40U;
inline constexpr double min_error_rate = 1e-12;
inline constexpr double max_error_rate = 0.5;

inline constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

// The numbers are stored in files.
enum class Kind : std::uint8_t {
  classic = 1,
  blocked = 2,
  scalable = 3,
  counting = 4,
  deletable = 5,
  cuckoo = 6,
  fuse = 7,
};
std::string_view name(Kind kind);

enum class Outcome : std::uint8_t {
  added,    // The key is now in the filter. From a test-and-insert: it was certainly new.
  present,  // Nothing changed: the key, or one that looks like it, was there.
  full,     // Nothing changed: there is no room and the filter may not grow.
};

enum class Removal : std::uint8_t {
  removed,
  absent,    // Nothing changed: the filter rules the key out.
  retained,  // Nothing changed: removing the key could lose another, so it stays as a false positive.
};

// How a filter grows: by appending a stage, so nothing is rehashed or copied. Stage i is sized for
// 4 / ((i + 4)(i + 5)) of the error rate, and those shares add up to less than one.
//
// Growing filters merge if they were made with the same arguments. Stages that fit together are folded into
// one. The others are kept side by side, which raises Info::error_rate by their shares. If the limits below
// forbid that, the merge throws FullError and changes nothing.
struct Growth {
  // Four times the last stage up to a million keys, where stages are cheap, and twice from there on.
  static constexpr std::uint32_t automatic = std::numeric_limits<std::uint32_t>::max();
  // One stage, which takes the whole error rate.
  static constexpr std::uint32_t never = 0;
  static constexpr std::size_t max_stages = 1024;

  // A new stage holds this many times the keys of the last one.
  std::uint32_t expansion = automatic;
  // The most that all tables together may take. A constructor throws FullError if the first is larger.
  std::uint64_t max_bytes = unlimited;

  bool operator==(const Growth& other) const = default;
};

struct StageInfo {
  std::uint64_t capacity = 0;
  std::uint64_t items = 0;
  std::uint64_t bytes = 0;
  double fill = 0;  // The share of bits, counters or slots in use.
  double predicted_error_rate = 0;
};

// Capacity, items and bytes are sums over the stages.
struct Info {
  std::uint64_t capacity = 0;
  std::uint64_t items = 0;
  std::uint64_t bytes = 0;
  double error_rate = 0;            // What the filter was sized for.
  double predicted_error_rate = 0;  // What its contents give now.
  std::vector<StageInfo> stages;
};

struct SaveOptions {
  bool compress = false;  // With zstd. It pays on filters far from full.
};

struct LoadOptions {
  std::optional<Secret> secret;         // Needed for a keyed filter, and refused for any other.
  std::uint64_t max_bytes = unlimited;  // Larger tables throw FullError before they are allocated.
};

class Filter {
 public:
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  virtual ~Filter() = default;

  virtual bool may_contain(Key key) const = 0;
  // Writes 1 or 0 for each key. As in every batched call, the results must be as long as the keys.
  virtual void may_contain(Keys keys, std::span<std::uint8_t> results) const = 0;

  virtual Info info() const = 0;
  Kind kind() const { return kind_; }
  const Hasher& hasher() const { return hasher_; }

  // Streams to a temporary file, syncs it and renames it: after a crash `path` is the old file or the new.
  void save(const std::filesystem::path& path, SaveOptions options = {}) const;
  void save(std::ostream& out, SaveOptions options = {}) const;
  std::string to_bytes(SaveOptions options = {}) const;

 protected:
  Filter(Kind kind, const Hasher& hasher) : kind_(kind), hasher_(hasher) {}
  Filter(Filter&&) = default;
  Filter& operator=(Filter&&) = default;

  // Throws ArgumentError unless `other` is another filter that hashes keys as this one does.
  void require_mergeable(const Filter& other) const;

 private:
  friend class detail::Writer;
  virtual void write(detail::Writer& out) const = 0;

  Kind kind_;
  Hasher hasher_;
};

// These read a filter of any kind, straight into its tables. A file or a string must hold nothing else; a
// stream is left just past the filter.
std::unique_ptr<Filter> load_any(const std::filesystem::path& path, const LoadOptions& options = {});
std::unique_ptr<Filter> load_any(std::istream& in, const LoadOptions& options = {});
std::unique_ptr<Filter> any_from_bytes(std::string_view bytes, const LoadOptions& options = {});

// Whether the file begins as a filter does. It may still be damaged.
bool is_filter_file(const std::filesystem::path& path);

namespace detail {

void require_kind(Kind found, Kind wanted, const std::filesystem::path& path);

template <std::derived_from<Filter> F>
F take(std::unique_ptr<Filter> filter, const std::filesystem::path& path = {}) {
  require_kind(filter->kind(), F::static_kind, path);
  return std::move(static_cast<F&>(*filter));
}

}  // namespace detail

// The same for a known kind, as in `load<ScalableBloom>(path)`.
template <std::derived_from<Filter> F>
F load(const std::filesystem::path& path, const LoadOptions& options = {}) {
  return detail::take<F>(load_any(path, options), path);
}

template <std::derived_from<Filter> F>
F load(std::istream& in, const LoadOptions& options = {}) {
  return detail::take<F>(load_any(in, options));
}

template <std::derived_from<Filter> F>
F from_bytes(std::string_view bytes, const LoadOptions& options = {}) {
  return detail::take<F>(any_from_bytes(bytes, options));
}

}  // namespace filterlib
