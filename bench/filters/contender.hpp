// One filter, ours or a peer, as the benchmarks drive it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace filter_bench {

using Batch = std::span<const std::string_view>;
using Found = std::span<std::uint8_t>;

inline constexpr double error_rate = 0.01;

class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  virtual void insert_singly(Batch keys) = 0;
  virtual void query_singly(Batch keys, Found found) = 0;
  // A filter with no batched calls keeps these.
  virtual void insert(Batch keys) { insert_singly(keys); }
  virtual void query(Batch keys, Found found) { query_singly(keys, found); }
  virtual std::uint64_t bytes() const = 0;
};

using Maker = std::unique_ptr<Contender> (*)(std::uint64_t capacity);

// fast_multiblock32 with its default hash and allocator.
std::unique_ptr<Contender> boost_bloom(std::uint64_t capacity);
// The same with what filterlib uses: XXH3 and huge pages.
std::unique_ptr<Contender> boost_bloom_tuned(std::uint64_t capacity);
std::unique_ptr<Contender> libbloom(std::uint64_t capacity);

}  // namespace filter_bench
