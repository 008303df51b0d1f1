// Keys, and how they become 64-bit hashes.
//
// Every call of every filter takes either bytes or a precomputed hash: `insert(text)` and
// `insert(filter.hasher().hash(text))` do the same. A filter scrambles each hash once more, so hashes may
// come sorted or share a prefix, and plain integers work as keys.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace filterlib {

// One key: a view of bytes, or a precomputed hash. A parameter type, like std::string_view.
class Key {
 public:
  template <std::convertible_to<std::string_view> Text>
  Key(const Text& text) {
    const std::string_view view = text;
    data_ = view.data() ? view.data() : "";
    value_ = view.size();
  }
  Key(std::uint64_t hash) : value_(hash) {}

 private:
  friend class Hasher;
  // Two words, so that a key is passed in registers: the bytes and their number, or null and a hash.
  const char* data_ = nullptr;
  std::uint64_t value_;
};

// A batch: a view of any contiguous range of std::string_view, std::string or precomputed hashes.
class Keys {
 public:
  template <std::ranges::contiguous_range Range>
    requires std::same_as<std::ranges::range_value_t<Range>, std::string_view> ||
                 std::same_as<std::ranges::range_value_t<Range>, std::string> ||
                 std::same_as<std::ranges::range_value_t<Range>, std::uint64_t>
  Keys(const Range& keys)
      : keys_(std::span<const std::ranges::range_value_t<Range>>(keys)), size_(std::ranges::size(keys)) {}

  std::size_t size() const { return size_; }

 private:
  friend class Hasher;
  std::variant<std::span<const std::string_view>, std::span<const std::string>,
               std::span<const std::uint64_t>>
      keys_;
  std::size_t size_;
};

// The key of a keyed filter. It is never written to a filter's file.
struct Secret {
  std::array<std::uint8_t, 16> bytes{};

  static Secret random();
  // Condenses key material of any length, such as a key file, with BLAKE2b. It does not stretch passwords.
  static Secret derive(std::string_view material);
  bool operator==(const Secret& other) const = default;
};

namespace detail {

// The SplitMix64 finaliser: a bijection in which every input bit reaches every output bit.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

// Maps a hash onto [0, range) by its high bits, with no division.
constexpr std::uint64_t reduce(std::uint64_t hash, std::uint64_t range) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(hash) * range) >> 64U);
}

}  // namespace detail

// XXH3 with a seed, or SipHash-2-4 with a secret. Without the secret nobody can test a saved filter for a
// key, or choose keys that collide. Precomputed hashes have that protection only if they came from hash().
class Hasher {
 public:
  Hasher() = default;
  explicit Hasher(std::uint64_t seed) : id_(seed) {}
  explicit Hasher(const Secret& secret);

  std::uint64_t hash(std::string_view bytes) const;

  bool keyed() const { return secret_.has_value(); }
  // What a file records: the seed or, when keyed, a check value that does not reveal the secret.
  std::uint64_t id() const { return id_; }

  // A digest is the scrambled hash from which filters take their positions.
  std::uint64_t digest(Key key) const {
    return detail::mix(key.data_ ? hash({key.data_, key.value_}) : key.value_);
  }
  // Fills `digests` from the keys that start at index `first`.
  void digest(const Keys& keys, std::size_t first, std::span<std::uint64_t> digests) const;

 private:
  std::uint64_t id_ = 0;
  std::optional<Secret> secret_;
};

}  // namespace filterlib
