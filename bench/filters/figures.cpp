// Measures what the literature and RedisBloom's manual state about space and error rates.
#include <algorithm>
#include <chrono>
#include <numeric>
#include <vector>

#include <benchmark/benchmark.h>

#include <filterlib/filterlib.hpp>

#include "urls.hpp"

namespace filter_bench {
namespace {

using namespace filterlib;

double errors_percent(const Filter& filter, std::uint64_t batches) {
  static Urls urls;
  std::vector<std::uint8_t> found(Urls::batch_size);
  double errors = 0;
  for (std::uint64_t turn = 0; turn < batches; ++turn) {
    filter.may_contain(urls.from(Urls::strangers + turn * Urls::batch_size), found);
    errors += static_cast<double>(std::ranges::count(found, 1));
  }
  return 100 * errors / static_cast<double>(batches * Urls::batch_size);
}

// One such filter is too small to be typical, so this averages many.
void figure_textbook(benchmark::State& state) {
  Urls urls;
  const Batch keys = urls.from(0).first(100);
  double sum = 0;
  std::uint64_t seed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    ClassicBloom filter(BloomShape{.bits = 1000, .hashes = 7}, Hasher(++seed));
    filter.insert(keys);
    sum += errors_percent(filter, 1);
  }
  state.counters["errors_pct"] = {sum, benchmark::Counter::kAvgIterations};
}
BENCHMARK(figure_textbook)->Iterations(2000);

void figure_100_million_urls(benchmark::State& state) {
  constexpr std::uint64_t count = 100'000'000;
  for ([[maybe_unused]] auto iteration : state) {
    Urls urls;
    BlockedBloom filter(count, 0.001);
    for (std::uint64_t first = 0; first < count; first += Urls::batch_size) filter.insert(urls.from(first));
    state.counters["megabytes"] = static_cast<double>(filter.info().bytes) / 1e6;
    state.counters["errors_pct"] = errors_percent(filter, 2000);
  }
}
BENCHMARK(figure_100_million_urls)->Iterations(1);

// Inserts until the first refusal.
void figure_cuckoo_fill(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    CuckooFilter filter(1'000'000, max_error_rate,
                        {.bucket_size = static_cast<unsigned>(state.range(0)),
                         .max_iterations = static_cast<unsigned>(state.range(1)),
                         .fingerprint_bits = 8,
                         .growth = {Growth::never}});
    std::uint64_t key = 0;
    while (filter.insert(key) == Outcome::added) ++key;
    state.counters["fill_pct"] = 100 * filter.info().stages[0].fill;
    state.counters["errors_pct"] = errors_percent(filter, 1000);
  }
}
BENCHMARK(figure_cuckoo_fill)->ArgsProduct({{1, 2, 3, 4}, {20, 500}})->Iterations(1);

void figure_fuse(benchmark::State& state) {
  std::vector<std::uint64_t> keys(static_cast<std::size_t>(state.range(0)));
  std::iota(keys.begin(), keys.end(), 0);
  const auto count = static_cast<double>(keys.size());
  for ([[maybe_unused]] auto iteration : state) {
    const auto start = std::chrono::steady_clock::now();
    const FuseFilter filter(keys, 0.004);
    const std::chrono::duration<double, std::nano> building = std::chrono::steady_clock::now() - start;
    state.counters["build"] = building.count() / count;
    state.counters["bits"] = 8 * static_cast<double>(filter.info().bytes) / count;
    state.counters["errors_pct"] = errors_percent(filter, 1000);
  }
}
BENCHMARK(figure_fuse)->Arg(1'000'000)->Arg(10'000'000)->Iterations(1);

}  // namespace
}  // namespace filter_bench
