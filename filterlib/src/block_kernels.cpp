#include "block_kernels.hpp"

#include <algorithm>
#include <array>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace filterlib::detail {
namespace {

using Digests = BlockKernels::Digests;

constexpr unsigned block_words = 16;
using Words = std::array<std::uint32_t, block_words>;

// A lane's bit is the top of (pattern * the lane's odd salt). Every 32-bit word of a lane works that position
// out and subtracts its own offset; the shift is then out of range, and gives zero, in all words but one.
// So the same few vector instructions serve every lane width.
struct alignas(64) Layout {
  Words salts;
  Words offsets;
  Words shifts;
};

constexpr std::uint32_t salt(unsigned lane) {
  return static_cast<std::uint32_t>(mix(lane + 1)) | 1U;
}

constexpr std::array<Layout, 5> layouts = [] {
  std::array<Layout, 5> all{};
  for (unsigned log_lanes = 0; log_lanes < all.size(); ++log_lanes) {
    const unsigned lane_words = block_words >> log_lanes;
    for (unsigned word = 0; word < block_words; ++word) {
      all[log_lanes].salts[word] = salt(word / lane_words);
      all[log_lanes].offsets[word] = word % lane_words * 32;
      all[log_lanes].shifts[word] = 32 - 9 + log_lanes;
    }
  }
  return all;
}();

const Layout& layout_of(unsigned lanes) {
  return layouts[static_cast<unsigned>(__builtin_ctz(lanes))];
}

// Even words use the low half of the pattern and odd words the high half. Words that share a lane need the
// halves equal. Sixteen lanes serve rates so low that 32 bits would not tell a block's keys apart.
class Pattern {
 public:
  explicit Pattern(unsigned lanes)
      : keep_(lanes == block_words ? ~0ULL : 0xffffffffULL),
        spread_(lanes == block_words ? 0x9e3779b97f4a7c15ULL : 0x100000001ULL) {}
  std::uint64_t operator()(std::uint64_t digest) const { return (digest & keep_) * spread_; }

 private:
  std::uint64_t keep_;
  std::uint64_t spread_;
};

class Portable {
 public:
  explicit Portable(unsigned lanes)
      : layout_(layout_of(lanes)), pattern_(lanes), step_(block_words / lanes) {}

  bool test(const std::uint32_t* block, std::uint64_t digest) const {
    std::uint32_t all = 1;
    for_each_bit(digest, [&](unsigned bit) { all &= block[bit / 32] >> (bit % 32); });
    return all != 0;
  }
  void set(std::uint32_t* block, std::uint64_t digest) const {
    for_each_bit(digest, [&](unsigned bit) { block[bit / 32] |= 1U << (bit % 32); });
  }

 private:
  template <class Visit>
  void for_each_bit(std::uint64_t digest, Visit visit) const {
    const std::uint64_t pattern = pattern_(digest);
    for (unsigned word = 0; word < block_words; word += step_) {
      const auto half = static_cast<std::uint32_t>(pattern >> (word % 2 * 32));
      visit(word * 32 + ((half * layout_.salts[word]) >> layout_.shifts[word]));
    }
  }

  const Layout& layout_;
  Pattern pattern_;
  unsigned step_;
};

#ifdef __x86_64__

class Avx2 {
 public:
  explicit Avx2(unsigned lanes) : layout_(layout_of(lanes)), pattern_(lanes) {}

  [[gnu::target("avx2")]] bool test(const std::uint32_t* block, std::uint64_t digest) const {
    const __m256i missing = _mm256_or_si256(_mm256_andnot_si256(load(block), mask(digest, 0)),
                                            _mm256_andnot_si256(load(block + 8), mask(digest, 8)));
    return _mm256_testz_si256(missing, missing) != 0;
  }
  [[gnu::target("avx2")]] void set(std::uint32_t* block, std::uint64_t digest) const {
    const __m256i low = _mm256_or_si256(load(block), mask(digest, 0));
    const __m256i high = _mm256_or_si256(load(block + 8), mask(digest, 8));
    _mm256_store_si256(reinterpret_cast<__m256i*>(block), low);
    _mm256_store_si256(reinterpret_cast<__m256i*>(block + 8), high);
  }

 private:
  [[gnu::target("avx2")]] static __m256i load(const std::uint32_t* words) {
    return _mm256_load_si256(reinterpret_cast<const __m256i*>(words));
  }
  [[gnu::target("avx2")]] __m256i mask(std::uint64_t digest, unsigned word) const {
    __m256i bit = _mm256_set1_epi64x(static_cast<long long>(pattern_(digest)));
    bit = _mm256_mullo_epi32(bit, load(&layout_.salts[word]));
    bit = _mm256_srlv_epi32(bit, load(&layout_.shifts[word]));
    return _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_sub_epi32(bit, load(&layout_.offsets[word])));
  }

  const Layout& layout_;
  Pattern pattern_;
};

// The zero-masking forms stand in for the plain ones, about which GCC 12 warns wrongly; the code is the same.
class Avx512 {
 public:
  explicit Avx512(unsigned lanes) : layout_(layout_of(lanes)), pattern_(lanes) {}

  [[gnu::target("avx512f")]] bool test(const std::uint32_t* block, std::uint64_t digest) const {
    const __m512i wanted = mask(digest);
    return _mm512_cmpneq_epi32_mask(_mm512_and_si512(_mm512_load_si512(block), wanted), wanted) == 0;
  }
  [[gnu::target("avx512f")]] void set(std::uint32_t* block, std::uint64_t digest) const {
    _mm512_store_si512(block, _mm512_or_si512(_mm512_load_si512(block), mask(digest)));
  }

 private:
  [[gnu::target("avx512f")]] __m512i mask(std::uint64_t digest) const {
    constexpr __mmask16 all = 0xffff;
    __m512i bit = _mm512_set1_epi64(static_cast<long long>(pattern_(digest)));
    bit = _mm512_mullo_epi32(bit, _mm512_load_si512(layout_.salts.data()));
    bit = _mm512_maskz_srlv_epi32(all, bit, _mm512_load_si512(layout_.shifts.data()));
    bit = _mm512_sub_epi32(bit, _mm512_load_si512(layout_.offsets.data()));
    return _mm512_maskz_sllv_epi32(all, _mm512_set1_epi32(1), bit);
  }

  const Layout& layout_;
  Pattern pattern_;
};

#endif

template <class Word>
Word* block_of(Word* words, BlockShape shape, std::uint64_t digest) {
  return words + reduce(digest, shape.blocks) * block_words;
}

// Calls visit(block, index) until it returns false, fetching blocks well before they are needed.
template <class Word, class Visit>
std::size_t for_each_block(Word* words, BlockShape shape, Digests digests, Fetched fetched, Visit visit) {
  constexpr std::size_t ahead = 32;
  const std::size_t count = digests.size();
  const std::size_t to_fetch = fetched == Fetched::yes ? 0 : count;
  for (std::size_t i = 0; i < std::min(ahead, to_fetch); ++i)
    __builtin_prefetch(block_of(words, shape, digests[i]));
  for (std::size_t i = 0; i < count; ++i) {
    if (i + ahead < to_fetch) __builtin_prefetch(block_of(words, shape, digests[i + ahead]));
    if (!visit(block_of(words, shape, digests[i]), i)) return i;
  }
  return count;
}

template <class Lanes>
struct Loops {
  static bool test_one(const std::uint32_t* words, BlockShape shape, std::uint64_t digest) {
    return Lanes(shape.lanes).test(block_of(words, shape, digest), digest);
  }

  static void set_one(std::uint32_t* words, BlockShape shape, std::uint64_t digest) {
    Lanes(shape.lanes).set(block_of(words, shape, digest), digest);
  }

  static void test(const std::uint32_t* words, BlockShape shape, Digests digests, std::uint8_t* found,
                   Fetched fetched) {
    const Lanes lanes(shape.lanes);
    for_each_block(words, shape, digests, fetched, [=](const std::uint32_t* block, std::size_t i) {
      found[i] |= static_cast<std::uint8_t>(lanes.test(block, digests[i]));
      return true;
    });
  }

  static void set(std::uint32_t* words, BlockShape shape, Digests digests, Fetched fetched) {
    const Lanes lanes(shape.lanes);
    for_each_block(words, shape, digests, fetched, [=](std::uint32_t* block, std::size_t i) {
      lanes.set(block, digests[i]);
      return true;
    });
  }

  static std::size_t test_and_set(std::uint32_t* words, BlockShape shape, Digests digests,
                                  std::uint8_t* found, std::uint64_t& room) {
    const Lanes lanes(shape.lanes);
    return for_each_block(words, shape, digests, Fetched::no, [&](std::uint32_t* block, std::size_t i) {
      found[i] |= static_cast<std::uint8_t>(lanes.test(block, digests[i]));
      if (found[i]) return true;
      if (room == 0) return false;
      --room;
      lanes.set(block, digests[i]);
      return true;
    });
  }
};

// Each `run` inlines a whole loop into one function that may use the instruction set.
template <auto Loop>
struct OnAny {
  template <class... Args>
  [[gnu::flatten]] static auto run(Args... args) {
    return Loop(args...);
  }
};

#ifdef __x86_64__
template <auto Loop>
struct OnAvx2 {
  template <class... Args>
  [[gnu::flatten, gnu::target("avx2")]] static auto run(Args... args) {
    return Loop(args...);
  }
};

template <auto Loop>
struct OnAvx512 {
  template <class... Args>
  [[gnu::flatten, gnu::target("avx512f")]] static auto run(Args... args) {
    return Loop(args...);
  }
};
#endif

template <class Lanes, template <auto> class On>
BlockKernels kernels(std::string_view name) {
  using L = Loops<Lanes>;
  return {name,
          On<L::test_one>::run,
          On<L::set_one>::run,
          On<L::test>::run,
          On<L::set>::run,
          On<L::test_and_set>::run};
}

}  // namespace

std::span<const BlockKernels> supported_kernels() {
  // Never destroyed, so that filters with static storage can outlive it.
  static const auto* const supported = [] {
    auto* all = new std::vector<BlockKernels>;
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f")) all->push_back(kernels<Avx512, OnAvx512>("avx512"));
    if (__builtin_cpu_supports("avx2")) all->push_back(kernels<Avx2, OnAvx2>("avx2"));
#endif
    all->push_back(kernels<Portable, OnAny>("portable"));
    return all;
  }();
  return *supported;
}

}  // namespace filterlib::detail
