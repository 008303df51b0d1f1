// Any number of distinct 70-byte URLs, a batch at a time, since 100 million would take 7 GB.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "contender.hpp"

namespace filter_bench {

class Urls {
 public:
  static constexpr std::size_t batch_size = 4000;
  // No benchmark inserts a URL with a number this high.
  static constexpr std::uint64_t strangers = 1ULL << 39U;

  Urls() {
    for (std::size_t i = 0; i < batch_size; ++i) text_ += pattern;
    for (std::size_t i = 0; i < batch_size; ++i)
      views_.emplace_back(&text_[i * pattern.size()], pattern.size());
  }
  Urls(const Urls&) = delete;
  Urls& operator=(const Urls&) = delete;

  // The URLs numbered number(0), number(1) and so on, valid until the next call.
  template <class Number>
  Batch make(Number number) {
    for (std::size_t i = 0; i < batch_size; ++i) {
      std::uint64_t value = number(i);
      std::generate_n(&text_[i * pattern.size() + pattern.find('#')], 8, [&] {
        const char digit = "0123456789abcdefghijklmnopqrstuv"[value % 32];
        value /= 32;
        return digit;
      });
    }
    return views_;
  }

  Batch from(std::uint64_t first) {
    return make([first](std::size_t i) { return first + i; });
  }

 private:
  static constexpr std::string_view pattern =
      "https://www.example.org/articles/2024/########/a-page-title?ref=sample";
  static_assert(pattern.size() == 70);

  std::string text_;
  std::vector<std::string_view> views_;
};

}  // namespace filter_bench
