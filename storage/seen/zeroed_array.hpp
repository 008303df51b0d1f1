// A fixed array of all-zero elements in the memory that filters use: on huge pages when large, and given
// back to the system when freed.
#pragma once

#include <cstddef>
#include <span>

#include <filterlib/detail/table.hpp>

namespace forager::seen {

template <typename T>
class ZeroedArray {
 public:
  explicit ZeroedArray(std::size_t size = 1) : memory_(size * sizeof(T)), items_(memory_.as<T>()) {}

  std::size_t size() const { return items_.size(); }
  T& operator[](std::size_t index) { return items_[index]; }
  const T& operator[](std::size_t index) const { return items_[index]; }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  filterlib::detail::Table memory_;
  std::span<T> items_;
};

}  // namespace forager::seen
