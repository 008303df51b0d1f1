// Fills a seen-set the way a crawl does, durably, then resumes it and asks it again.
// Usage: seen_bench FOLDER [KEYS]. FOLDER must not exist, and is removed afterwards.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <random>
#include <vector>

#include <fmt/core.h>
#include <sys/resource.h>

#include "base/ascii.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "storage/seen/seen_set.hpp"

namespace forager {
namespace {

constexpr std::size_t page_links = 100;
constexpr std::size_t commit_keys = 50'000;

class Stopwatch {
 public:
  double wall() const { return std::chrono::duration<double>(instant_now() - wall_).count(); }
  double cpu_ns_each(std::size_t count) const {
    return 1e9 * static_cast<double>(std::clock() - cpu_) / CLOCKS_PER_SEC / static_cast<double>(count);
  }

 private:
  Instant wall_ = instant_now();
  std::clock_t cpu_ = std::clock();
};

template <typename Next>
std::vector<Fingerprint> make_keys(const SeenSet& set, std::size_t count, Next next) {
  std::vector<Fingerprint> keys(count);
  std::ranges::generate(keys, [&] {
    const std::uint64_t number = next();
    return set.fingerprint({reinterpret_cast<const char*>(&number), sizeof(number)});
  });
  return keys;
}

// Screens page by page and settles all at once.
std::size_t offer(SeenSet& set, std::span<const Fingerprint> keys) {
  std::vector<Verdict> verdicts(keys.size());
  for (std::size_t first = 0; first < keys.size(); first += page_links) {
    const std::size_t count = std::min(page_links, keys.size() - first);
    set.screen(keys.subspan(first, count), std::span(verdicts).subspan(first, count));
  }
  return set.settle(keys, verdicts, {});
}

void fill(sqlite::Database& database, std::size_t total) {
  SeenSet set(database, "urls");
  const Stopwatch all;
  double slowest = 0;
  std::uint64_t filter_bytes = 0;
  for (std::uint64_t next = 0; next < total;) {
    const Stopwatch one;
    sqlite::Transaction transaction(database);
    offer(set, make_keys(set, std::min(commit_keys, total - next), [&] { return next++; }));
    set.flush();
    set.maintain();
    transaction.commit();
    slowest = std::max(slowest, one.wall());
    filter_bytes = std::max(filter_bytes, set.stats().filter.bytes);
  }
  if (set.size() != total) throw Error("a new key was lost");
  fmt::print("new key: {:.0f} ns of CPU; {:.1f} s in all; slowest commit of {} keys {:.0f} ms\n",
             all.cpu_ns_each(total), all.wall(), commit_keys, 1e3 * slowest);
  fmt::print("largest filter: {} MB; false positives: {:.2f}%\n", filter_bytes / 1'000'000,
             100 * set.stats().filter.measured_fpr);
}

void resume(sqlite::Database& database, std::size_t total) {
  const Stopwatch opening;
  SeenSet set(database, "urls");
  fmt::print("resume: answers after {:.3f} s", opening.wall());
  while (set.stats().filter.items < total / 100 * 99 && set.maintain()) {
  }
  fmt::print(", filter whole after {:.2f} s\n", opening.wall());

  const sqlite::Transaction reading(database);
  std::mt19937_64 random(1);
  const auto old_keys = make_keys(set, 200'000, [&] { return random() % total; });
  const Stopwatch cold;
  for (std::size_t first = 0; first < old_keys.size(); first += 1000) {
    if (offer(set, std::span(old_keys).subspan(first, 1000)) != 0) throw Error("an old key was called new");
  }
  fmt::print("repeat of any old key, 1,000 to a batch: {:.0f} ns\n", cold.cpu_ns_each(old_keys.size()));

  const auto hot_keys =
      make_keys(set, commit_keys, [&] { return random() % std::min<std::size_t>(total, 5000); });
  offer(set, hot_keys);
  const Stopwatch hot;
  for (int round = 0; round < 200; ++round) offer(set, hot_keys);
  fmt::print("repeat of one of 5,000 recent keys: {:.1f} ns\n", hot.cpu_ns_each(200 * hot_keys.size()));

  const Stopwatch reader;
  SeenSet::read_tag(database, "urls", "absent");
  fmt::print("one key from another process: {:.1f} ms\n", 1e3 * reader.wall());
}

void run(const std::filesystem::path& folder, std::size_t total) {
  if (!std::filesystem::create_directory(folder)) throw Error("the folder must not exist");
  for (const auto phase : {fill, resume}) {
    sqlite::Database database(folder / "seen.db", {1, {"SELECT 1"}});
    phase(database, total);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("peak memory: {} MB; file: {} MB\n", usage.ru_maxrss * 1024 / 1'000'000,
             std::filesystem::file_size(folder / "seen.db") / 1'000'000);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace forager

int main(int argc, char** argv) try {
  const auto total = forager::ascii::to_number<std::size_t>(argc > 2 ? argv[2] : "10000000");
  if (argc < 2 || total.value_or(0) == 0) throw forager::Error("usage: seen_bench FOLDER [KEYS]");
  forager::run(argv[1], *total);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
