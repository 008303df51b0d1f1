// The memory behind a filter: zeroed and aligned to a cache line. A large table is mapped, so making it takes
// no time and its pages become resident only when written; it asks the system for huge pages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

namespace filterlib::detail {

class Table {
 public:
  explicit Table(std::uint64_t bytes);
  Table(const Table& other);
  Table(Table&&) = default;
  Table& operator=(const Table& other) { return *this = Table(other); }
  Table& operator=(Table&&) = default;
  ~Table() = default;

  std::uint64_t size() const { return memory_.get_deleter().bytes; }

  template <class T>
  std::span<T> as() {
    return {static_cast<T*>(memory_.get()), size() / sizeof(T)};
  }
  template <class T>
  std::span<const T> as() const {
    return {static_cast<const T*>(memory_.get()), size() / sizeof(T)};
  }

  // GCC deletes calls to a function that does nothing but prefetch; the empty statement is a side effect.
  void prefetch(std::uint64_t byte) const {
    __builtin_prefetch(as<std::byte>().data() + byte);
    asm volatile("");
  }

  bool test(std::uint64_t bit) const { return ((as<std::uint64_t>()[bit / 64] >> (bit % 64)) & 1U) != 0; }
  void set(std::uint64_t bit) { as<std::uint64_t>()[bit / 64] |= 1ULL << (bit % 64); }
  void reset(std::uint64_t bit) { as<std::uint64_t>()[bit / 64] &= ~(1ULL << (bit % 64)); }

  // Packed fields: the 57 or more bits from `bit` on. The table must go on for 8 bytes from there.
  std::uint64_t read_bits(std::uint64_t bit) const { return load(bit / 8) >> (bit % 8); }
  void flip_bits(std::uint64_t bit, std::uint64_t mask) {
    const std::uint64_t word = load(bit / 8) ^ (mask << (bit % 8));
    std::memcpy(as<std::byte>().data() + bit / 8, &word, sizeof word);
  }

  void clear();
  // These two work in whole 64-bit words.
  std::uint64_t count_ones() const;
  void unite(const Table& other);

 private:
  std::uint64_t load(std::uint64_t byte) const {
    std::uint64_t word = 0;
    std::memcpy(&word, as<std::byte>().data() + byte, sizeof word);
    return word;
  }

  struct Release {
    std::uint64_t bytes;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Release> memory_;
};

}  // namespace filterlib::detail
