// Times filterlib beside its peers, then prints each target with what was measured. Exits 1 if one is missed.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <filterlib/filterlib.hpp>

#include "contender.hpp"
#include "urls.hpp"

namespace filter_bench {
namespace {

using namespace filterlib;

// Filters that have a test-and-insert use it, as libbloom does.
template <class F>
class Ours final : public Contender {
 public:
  template <class... Args>
  explicit Ours(Args... args) : filter_(args...) {}

  void insert_singly(Batch keys) override {
    for (const std::string_view key : keys) {
      if constexpr (tests_first) {
        benchmark::DoNotOptimize(filter_.test_and_insert(key));
      } else {
        filter_.insert(key);
      }
    }
  }
  void insert(Batch keys) override {
    if constexpr (tests_first) {
      filter_.test_and_insert(keys, outcomes_);
    } else {
      filter_.insert(keys);
    }
  }
  void query_singly(Batch keys, Found found) override {
    for (std::size_t i = 0; i < keys.size(); ++i) found[i] = filter_.may_contain(keys[i]);
  }
  void query(Batch keys, Found found) override { filter_.may_contain(keys, found); }
  std::uint64_t bytes() const override { return filter_.info().bytes; }

 private:
  static constexpr bool tests_first = requires(F filter) { filter.test_and_insert(""); };
  F filter_;
  std::vector<Outcome> outcomes_ = std::vector<Outcome>(Urls::batch_size);
};

template <class F>
std::unique_ptr<Contender> sized(std::uint64_t capacity) {
  return std::make_unique<Ours<F>>(capacity, error_rate);
}

std::unique_ptr<Contender> grown(std::uint64_t /*capacity*/) {
  return sized<ScalableBloom>(1000);
}

std::unique_ptr<Contender> keyed(std::uint64_t capacity) {
  return std::make_unique<Ours<BlockedBloom>>(capacity, error_rate, Hasher(Secret::random()));
}

class Stopwatch {
 public:
  template <class Work>
  void time(std::size_t keys, Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    elapsed_ += std::chrono::steady_clock::now() - start;
    keys_ += keys;
  }
  double ns_per_key() const { return elapsed_.count() / static_cast<double>(keys_); }

 private:
  std::chrono::duration<double, std::nano> elapsed_{};
  std::size_t keys_ = 0;
};

using Figures = std::map<std::string, double>;

// Fills a new filter, then asks it about members and strangers in equal parts and random order. Batched and
// single calls take turns, so both meet the same fill and the same noise. Making the filter counts as
// inserting.
Figures trial(Maker maker, std::uint64_t count) {
  constexpr std::size_t size = Urls::batch_size;
  Urls urls;
  std::unique_ptr<Contender> filter;
  Stopwatch making;
  making.time(count, [&] { filter = maker(count); });

  Stopwatch insert;
  Stopwatch insert_single;
  for (std::uint64_t turn = 0; turn < count / size; ++turn) {
    const Batch keys = urls.from(turn * size);
    if (turn % 16 == 8) {
      insert_single.time(size, [&] { filter->insert_singly(keys); });
    } else {
      insert.time(size, [&] { filter->insert(keys); });
    }
  }

  Stopwatch query;
  Stopwatch query_single;
  std::vector<std::uint8_t> found(size);
  const std::uint64_t turns = std::min<std::uint64_t>(count, 8'000'000) / size;
  for (std::uint64_t turn = 0; turn < turns; ++turn) {
    const Batch keys = urls.make([&](std::size_t i) {
      const std::uint64_t random = detail::mix(turn * size + i);
      return detail::reduce(random, count) + random % 2 * Urls::strangers;
    });
    if (turn % 2 == 1) {
      query_single.time(size, [&] { filter->query_singly(keys, found); });
    } else {
      query.time(size, [&] { filter->query(keys, found); });
    }
  }

  double false_positives = 0;
  for (std::uint64_t turn = 0; turn < turns / 4; ++turn) {
    filter->query(urls.from(Urls::strangers + turn * size), found);
    false_positives += static_cast<double>(std::ranges::count(found, 1));
  }
  const std::uint64_t asked = turns / 4 * size;
  return {{"insert", making.ns_per_key() + insert.ns_per_key()},
          {"insert_single", making.ns_per_key() + insert_single.ns_per_key()},
          {"query", query.ns_per_key()},
          {"query_single", query_single.ns_per_key()},
          {"bits", 8.0 * static_cast<double>(filter->bytes()) / static_cast<double>(count)},
          {"errors_pct", 100 * false_positives / static_cast<double>(asked)}};
}

// Every trial's figures, by "benchmark:figure".
std::map<std::string, std::vector<double>> samples;
std::vector<std::string> names;

std::optional<double> median(const std::string& name) {
  if (!samples.contains(name)) return std::nullopt;
  std::vector<double>& values = samples[name];
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void add(const std::string& filter, Maker maker, std::initializer_list<unsigned> millions,
         int large_trials = 1) {
  for (const unsigned size : millions) {
    const std::string name = filter + "/" + std::to_string(size) + "M";
    const auto run = [=](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) {
        for (const auto& [figure, value] : trial(maker, size * 1'000'000ULL)) {
          const std::string key = std::string(name).append(":").append(figure);
          samples[key].push_back(value);
          state.counters[figure] = value;
        }
      }
    };
    benchmark::RegisterBenchmark(name.c_str(), run)
        ->Iterations(1)
        ->Repetitions(size == 1 ? 15 : large_trials)
        ->DisplayAggregatesOnly()
        ->Unit(benchmark::kSecond);
    names.push_back(name);
  }
}

void print_medians() {
  const auto columns = {"insert", "insert_single", "query", "query_single", "bits", "errors_pct"};
  std::printf("\n%-22s", "medians");
  for (const char* column : columns) std::printf("%15s", column);
  for (const std::string& name : names) {
    if (!median(name + ":bits")) continue;
    std::printf("\n%-22s", name.c_str());
    for (const char* column : columns) std::printf("%15.2f", *median(name + ":" + column));
  }
  std::printf("\n\n");
}

class Targets {
 public:
  // Targets whose benchmarks were filtered out are passed over.
  void faster(const std::string& ours, const std::string& theirs, double least) {
    if (!median(ours) || !median(theirs)) return;
    const double ratio = *median(theirs) / *median(ours);
    report(ratio >= least, ours + " against " + theirs, ratio, "at least", least);
  }
  static void show(const std::string& ours, const std::string& theirs) {
    if (!median(ours) || !median(theirs)) return;
    std::printf("%-6s %-66s %6.2f\n", "", (ours + " against " + theirs).c_str(),
                *median(theirs) / *median(ours));
  }
  void at_most(const std::string& name, double most) {
    if (median(name)) report(*median(name) <= most, name, *median(name), "at most", most);
  }
  bool met() const { return met_; }

 private:
  void report(bool met, const std::string& what, double value, const char* relation, double bound) {
    std::printf("%-6s %-66s %6.2f (%s %g)\n", met ? "met" : "MISSED", what.c_str(), value, relation, bound);
    met_ = met_ && met;
  }
  bool met_ = true;
};

bool check_targets() {
  Targets targets;
  for (const std::string call : {":insert", ":query"}) {
    for (const std::string size : {"/1M", "/100M"}) {
      const std::string figure = size + call;
      targets.faster("blocked" + figure, "boost" + figure, 1);
      Targets::show("blocked" + figure, "boost_tuned" + figure);
    }
    const std::string large = "/100M" + call;
    const std::string single = large + "_single";
    targets.faster("blocked" + large, "boost" + single, 2);
    targets.faster("counting" + large, "counting" + single, 2);
    targets.faster("cuckoo" + large, "cuckoo" + single, 2);
  }
  targets.faster("scalable_grown/10M:insert", "libbloom/10M:insert", 2);
  targets.at_most("scalable_grown/10M:bits", 36);
  return targets.met();
}

void add_all() {
  add("blocked", sized<BlockedBloom>, {1, 100}, 3);
  add("boost", boost_bloom, {1, 100}, 3);
  add("boost_tuned", boost_bloom_tuned, {1, 100}, 3);
  add("blocked_keyed", keyed, {1});
  add("classic", sized<ClassicBloom>, {1, 100});
  add("libbloom", libbloom, {1, 10, 100});
  add("scalable", sized<ScalableBloom>, {1, 100});
  add("scalable_grown", grown, {1, 10, 100});
  add("counting", sized<CountingBloom>, {1, 100});
  add("deletable", sized<DeletableBloom>, {1});
  add("cuckoo", sized<CuckooFilter>, {1, 100});
}

}  // namespace
}  // namespace filter_bench

int main(int argc, char** argv) {
  // Trials run in random order unless a later flag says otherwise, so that a slow spell hits all filters
  // alike.
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, interleave.data());
  ++argc;
  argv = arguments.data();
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("filterlib", std::string(filterlib::instruction_set()));
  benchmark::AddCustomContext("insert and query", "nanoseconds a key");
  filter_bench::add_all();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  filter_bench::print_medians();
  return filter_bench::check_targets() ? 0 : 1;
}
