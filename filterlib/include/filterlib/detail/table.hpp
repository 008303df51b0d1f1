// The memory behind a filter: zeroed and aligned to a cache line. A large table is mapped, so making it takes
// no time and its pages become resident only when written; it asks the system for huge pages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace filterlib::detail {

class Table {
 public:
  explicit Table(std::uint64_t bytes);

  std::uint64_t size() const { return memory_.get_deleter().bytes; }

  template <class T>
  std::span<T> as() {
    return {static_cast<T*>(memory_.get()), size() / sizeof(T)};
  }
  template <class T>
  std::span<const T> as() const {
    return {static_cast<const T*>(memory_.get()), size() / sizeof(T)};
  }

  Table clone() const;
  void clear();
  // These two work in whole 64-bit words.
  std::uint64_t count_ones() const;
  void unite(const Table& other);

 private:
  struct Release {
    std::uint64_t bytes;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Release> memory_;
};

}  // namespace filterlib::detail
