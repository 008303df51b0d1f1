#include <cstdlib>
#include <new>
#include <type_traits>

#include <boost/bloom/fast_multiblock32.hpp>
#include <boost/bloom/filter.hpp>
#include <sys/mman.h>
#define XXH_INLINE_ALL
#include <xxhash.h>
extern "C" {
#include <bloom.h>
}

#include "contender.hpp"

namespace filter_bench {
namespace {

struct Xxh3 {
  using is_avalanching = std::true_type;
  std::size_t operator()(std::string_view key) const { return XXH3_64bits(key.data(), key.size()); }
};

template <class T>
struct HugePages {
  using value_type = T;

  T* allocate(std::size_t count) {
    constexpr std::size_t page = 2 << 20;
    const std::size_t bytes = (count * sizeof(T) / page + 1) * page;
    void* memory = std::aligned_alloc(page, bytes);
    if (!memory) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
  bool operator==(const HugePages& other) const = default;
};

template <class Hash, class Allocator>
class BoostBloom final : public Contender {
 public:
  explicit BoostBloom(std::uint64_t capacity) : filter_(capacity, error_rate) {}

  void insert_singly(Batch keys) override {
    for (const std::string_view key : keys) filter_.insert(key);
  }
  void query_singly(Batch keys, Found found) override {
    for (std::size_t i = 0; i < keys.size(); ++i) found[i] = filter_.may_contain(keys[i]);
  }
  void insert(Batch keys) override { filter_.insert(keys.begin(), keys.end()); }
  void query(Batch keys, Found found) override {
    filter_.may_contain(
        keys.begin(), keys.end(),
        [out = found.data()](std::string_view /*key*/, bool maybe) mutable { *out++ = maybe; });
  }
  std::uint64_t bytes() const override { return filter_.capacity() / 8; }

 private:
  boost::bloom::filter<std::string_view, 1, boost::bloom::fast_multiblock32<8>, 0, Hash, Allocator> filter_;
};

// bloom_add is a test-and-insert.
class Libbloom final : public Contender {
 public:
  explicit Libbloom(std::uint64_t capacity) {
    if (bloom_init(&filter_, static_cast<int>(capacity), error_rate) != 0) throw std::bad_alloc();
  }
  ~Libbloom() override { bloom_free(&filter_); }

  void insert_singly(Batch keys) override {
    for (const std::string_view key : keys) bloom_add(&filter_, key.data(), static_cast<int>(key.size()));
  }
  void query_singly(Batch keys, Found found) override {
    for (std::size_t i = 0; i < keys.size(); ++i)
      found[i] = bloom_check(&filter_, keys[i].data(), static_cast<int>(keys[i].size())) == 1;
  }
  std::uint64_t bytes() const override { return static_cast<std::uint64_t>(filter_.bytes); }

 private:
  bloom filter_{};
};

}  // namespace

std::unique_ptr<Contender> boost_bloom(std::uint64_t capacity) {
  return std::make_unique<BoostBloom<boost::hash<std::string_view>, std::allocator<unsigned char>>>(capacity);
}

std::unique_ptr<Contender> boost_bloom_tuned(std::uint64_t capacity) {
  return std::make_unique<BoostBloom<Xxh3, HugePages<unsigned char>>>(capacity);
}

std::unique_ptr<Contender> libbloom(std::uint64_t capacity) {
  return std::make_unique<Libbloom>(capacity);
}

}  // namespace filter_bench
