// What is particular to each kind of filter.
#include <fstream>

#include <doctest/doctest.h>
#include <unistd.h>

#include "filterlib/src/block_kernels.hpp"
#include "helpers.hpp"

using namespace filterlib;
using namespace filterlib::test;

namespace {

std::uint64_t resident_bytes() {
  std::uint64_t size = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::size_t fill_until_refused(CuckooFilter& filter, const Hashes& keys) {
  const auto refused =
      std::ranges::find_if(keys, [&](std::uint64_t key) { return filter.insert(key) == Outcome::full; });
  return static_cast<std::size_t>(refused - keys.begin());
}

}  // namespace

TEST_CASE("classic: the textbook's sizes and error rate") {
  const BloomShape shape = BloomShape::fit(1'000'000, 0.01);
  CHECK(shape.bits == 9'585'059);
  CHECK(shape.hashes == 7);
  CHECK(BloomShape{1000, 7}.error_rate(100) == doctest::Approx(0.00819).epsilon(0.00001));
  CHECK_THROWS_AS(ClassicBloom(BloomShape{0, 7}), ArgumentError);
  CHECK_THROWS_AS(ClassicBloom(BloomShape{1000, 65}), ArgumentError);

  const Hashes strangers = numbers(probes / 400, 0);
  std::size_t errors = 0;
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    ClassicBloom filter(BloomShape{.bits = 1000, .hashes = 7});
    filter.insert(numbers(100, seed));
    errors += positives(filter, strangers);
  }
  CHECK(std::abs(static_cast<double>(errors) / probes - 0.00819) < tolerance(0.00819));
}

TEST_CASE("classic: a small filter meets a low rate") {
  CHECK(measured_rate(filled<ClassicBloom>(numbers(20, 1), 1e-9)) == 0);
}

TEST_CASE("classic: bits past 2^32 are used evenly") {
  constexpr std::uint64_t bits = 3ULL << 31U;
  const detail::BitTable table(BloomShape{bits, 7});
  double high = 0;
  for (std::uint64_t key = 0; key < 10'000; ++key)
    table.for_each_bit(detail::mix(key), [&](std::uint64_t bit) { high += bit >= 1ULL << 32U ? 1 : 0; });
  CHECK(std::abs(high / 70'000 - 1.0 / 3) < 0.01);

  ClassicBloom filter(BloomShape{bits, 2});
  filter.insert(numbers(12, 1));
  CHECK(holds_all(filter, numbers(12, 1)));
  CHECK(positives(filter, numbers(100, 2)) == 0);
}

TEST_CASE_TEMPLATE("distinct keys are estimated, and cleared", F, ClassicBloom, BlockedBloom) {
  F filter(100'000, 0.01);
  const Hashes keys = numbers(60'000, 1);
  filter.insert(keys);
  filter.insert(keys);
  CHECK(std::abs(static_cast<double>(filter.estimated_count()) - 60'000) < 600);
  filter.clear();
  CHECK(filter.estimated_count() == 0);
  CHECK(positives(filter, keys) == 0);
}

TEST_CASE("blocked: every instruction set gives the portable one's bits and answers") {
  Hashes digests = numbers(3000, 1);
  std::ranges::transform(digests, digests.begin(), detail::mix);
  const std::span<const std::uint64_t> all = digests;
  for (unsigned lanes = 1; lanes <= 16; lanes *= 2) {
    const detail::BlockShape shape{37, lanes};
    const auto run = [&](const detail::BlockKernels& kernels) {
      detail::Table table(shape.bytes());
      std::uint32_t* words = table.as<std::uint32_t>().data();
      std::vector<std::uint8_t> result(all.size() * 2);
      kernels.set_one(words, shape, all[0]);
      kernels.set(words, shape, all.subspan(1, 500), detail::Fetched::no);
      std::uint64_t room = 700;
      kernels.test_and_set(words, shape, all, result.data(), room);
      kernels.test(words, shape, all, &result[all.size()], detail::Fetched::no);
      for (const std::uint64_t digest : all) result.push_back(kernels.test_one(words, shape, digest) ? 1 : 0);
      std::ranges::copy(table.as<std::uint8_t>(), std::back_inserter(result));
      return result;
    };
    const auto kernels = detail::supported_kernels();
    REQUIRE(kernels.back().name == "portable");
    for (const auto& other : kernels) CHECK((run(other) == run(kernels.back())));
  }
}

TEST_CASE("scalable: 100 million keys fit in 200 MB, which is not resident until used") {
  const std::uint64_t before = resident_bytes();
  const ScalableBloom filter(100'000'000, 0.01);
  CHECK(filter.bytes() < 200'000'000);
  CHECK(resident_bytes() < before + 20'000'000);
  CHECK(ScalableBloom(1, 0.01).bytes() == 64);
}

TEST_CASE("scalable: batches answer as single calls do, across growth and when full") {
  Hashes keys = numbers(20'000, 1);
  for (std::size_t i = 5; i < keys.size(); i += 3) keys[i] = keys[i / 2];
  for (const Growth growth : {Growth{}, Growth{Growth::never}, Growth{1}, Growth{2, 4000}}) {
    ScalableBloom single(100, 0.3, growth);
    ScalableBloom batched(100, 0.3, growth);
    std::vector<Outcome> expected;
    for (const std::uint64_t key : keys) expected.push_back(single.test_and_insert(key));
    std::vector<Outcome> outcomes(keys.size());
    CHECK(batched.test_and_insert(keys, outcomes) == single.size());
    CHECK((outcomes == expected));
    CHECK((batched.to_bytes() == single.to_bytes()));
  }
}

TEST_CASE("scalable: test_and_insert meets and predicts the rate, though it counts only new keys") {
  const Hashes keys = numbers(200'000, 1);
  std::vector<Outcome> outcomes(keys.size());
  for (const double rate : {0.5, 0.3, 0.01}) {
    for (const std::uint32_t expansion : {Growth::never, 2U}) {
      CAPTURE(rate);
      ScalableBloom filter(20'000, rate, {expansion});
      filter.test_and_insert(keys, outcomes);
      const double measured = measured_rate(filter);
      const double predicted = filter.info().predicted_error_rate;
      CHECK(measured <= rate + tolerance(rate));
      CHECK(measured <= predicted + tolerance(predicted));
      CHECK(measured >= 0.8 * predicted);
    }
  }
}

TEST_CASE_TEMPLATE("growth can be foreseen and capped", F, ScalableBloom, CuckooFilter) {
  F filter(1000, 0.01);
  const std::uint64_t grown = filter.bytes() + filter.next_stage_bytes();
  filter.set_max_bytes(grown - 1);
  const Hashes keys = numbers(3000, 1);
  std::vector<Outcome> outcomes(keys.size());
  const std::size_t added = filter.test_and_insert(keys, outcomes);
  CHECK(added >= 1000);
  CHECK(added < 1200);
  CHECK(filter.bytes() < grown);
  filter.set_max_bytes(grown);
  filter.test_and_insert(keys, outcomes);
  CHECK(filter.bytes() == grown);
  CHECK(holds_all(filter, keys));
}

TEST_CASE_TEMPLATE("a filter that may not grow says so, and a failed merge changes nothing", F, ScalableBloom,
                   CountingBloom) {
  CHECK_THROWS_AS(F(1'000'000, 0.01, {.max_bytes = 1000}), FullError);
  F filter(1000, 0.01, {Growth::never});
  F other(1000, 0.01, {Growth::never});
  filter.insert(numbers(1000, 1));
  other.insert(numbers(500, 2));
  const std::string before = filter.to_bytes();
  CHECK_THROWS_AS(filter.merge(other), FullError);
  CHECK((filter.to_bytes() == before));
  CHECK_THROWS_AS(filter.insert(numbers(200, 3)), FullError);
  CHECK(holds_all(filter, numbers(1000, 1)));
}

TEST_CASE("counting: counts follow inserts and removals, and saturate for good") {
  CountingBloom filter(1000, 0.01);
  CHECK(filter.remove("a") == Removal::absent);
  for (int i = 0; i < 3; ++i) filter.insert("a");
  CHECK(filter.count("a") == 3);
  for (int i = 0; i < 3; ++i) CHECK(filter.remove("a") == Removal::removed);
  CHECK_FALSE(filter.may_contain("a"));
  CHECK(filter.info().stages[0].fill == 0);

  const Hashes repeats(5000, 42);
  filter.insert(repeats);
  CHECK(filter.count(42) == 15);
  CHECK(removed(filter, std::span(repeats).first(4999)) == 4999);
  CHECK(filter.may_contain(42));
}

TEST_CASE("counting: saturated counters that outlive their keys do not raise the error rate") {
  CountingBloom filter(1000, 0.01);
  for (std::uint64_t round = 1; round <= 100; ++round) {
    const Hashes keys = numbers(50, round);
    for (int i = 0; i < 15; ++i) filter.insert(keys);
    for (int i = 0; i < 15; ++i) removed(filter, keys);
  }
  CHECK(measured_rate(filter) < 0.01);
}

TEST_CASE("counting: repeats take no room") {
  CountingBloom filter(1000, 0.01);
  for (int i = 0; i < 5; ++i) filter.insert(numbers(400, 1));
  filter.insert(numbers(400, 2));
  CHECK(filter.info().stages.size() == 1);
  std::vector<std::uint64_t> counts(400);
  filter.count(numbers(400, 1), counts);
  CHECK(std::ranges::min(counts) == 5);
}

TEST_CASE_TEMPLATE("room that removals free is used again", F, CountingBloom, CuckooFilter) {
  F filter(1000, 0.01);
  for (std::uint64_t round = 1; round <= 10; ++round) {
    const Hashes keys = numbers(15'000, round);
    add(filter, keys);
    CHECK(removed(filter, keys) >= (std::is_same_v<F, CuckooFilter> ? 15'000 : 14'850));
    CHECK(filter.info().stages.size() == 3);
  }
}

TEST_CASE("deletable: about nine keys in ten can be removed from a full filter, and it says which") {
  const Hashes keys = numbers(20'000, 1);
  auto filter = filled<DeletableBloom>(keys, 0.01);
  std::size_t gone = 0;
  std::size_t misreported = 0;
  for (const std::uint64_t key : keys) {
    const Removal result = filter.remove(key);
    gone += result == Removal::removed ? 1 : 0;
    misreported += filter.may_contain(key) == (result == Removal::retained) ? 0 : 1;
  }
  CHECK(misreported == 0);
  CHECK(gone > 17'000);
  CHECK_THROWS_AS(DeletableBloom(10, 0.01, {.region_bits = 3}), ArgumentError);
}

TEST_CASE("cuckoo: the fingerprint follows from the error rate") {
  const auto bits = [](double rate) {
    return CuckooFilter(1000, rate, {.growth = {Growth::never}}).options().fingerprint_bits;
  };
  CHECK(bits(0.03) == 8);
  CHECK(bits(0.002) == 12);
  CHECK(bits(0.0002) == 16);
  CHECK(bits(0.00001) == 24);
  CHECK(CuckooFilter(1000, 1e-8).options().fingerprint_bits == 32);
  CHECK(CuckooFilter(1000, 0.01, {.growth = {3}}).options().growth.expansion == 4);
  for (const CuckooOptions& options :
       {CuckooOptions{.bucket_size = 0}, CuckooOptions{.bucket_size = 256},
        CuckooOptions{.max_iterations = 0}, CuckooOptions{.fingerprint_bits = 13},
        CuckooOptions{.fingerprint_bits = 8}})
    CHECK_THROWS_AS(CuckooFilter(1000, 0.01, options), ArgumentError);
}

TEST_CASE("cuckoo: fills as far as planned, and a refused insert changes nothing") {
  struct Row {
    unsigned bucket_size;
    double fill;
    double rate;
  };
  const Hashes keys = numbers(60'000, 1);
  // Two choices of one slot cannot pass 50%, let alone the 55% quoted; such a filter is sized for 45%.
  for (const Row row : {Row{1, 0.45, 0.0078}, Row{3, 0.80, 0.0234}, Row{4, 0.95, 0.0312}}) {
    CuckooFilter filter(30'000, 0.5,
                        {.bucket_size = row.bucket_size, .fingerprint_bits = 8, .growth = {Growth::never}});
    const std::size_t added = fill_until_refused(filter, keys);
    CHECK(added >= 30'000);
    CHECK(filter.info().stages[0].fill >= row.fill);
    CHECK(measured_rate(filter) <= row.rate);
    CHECK(holds_all(filter, std::span(keys).first(added)));
    const std::string before = filter.to_bytes();
    CHECK(filter.insert(keys.at(added)) == Outcome::full);
    CHECK((filter.to_bytes() == before));
  }
}

TEST_CASE("cuckoo: short walks still reach the capacity") {
  const Hashes keys = numbers(200'000, 1);
  for (const unsigned bucket_size : {1, 2, 3, 4, 8}) {
    CuckooFilter filter(keys.size(), 0.01, {bucket_size, 20, 0, {Growth::never}});
    CHECK(fill_until_refused(filter, keys) == keys.size());
  }
}

TEST_CASE("cuckoo: any bucket size and fingerprint holds, counts and removes its keys") {
  const Hashes keys = numbers(3000, 1);
  for (const unsigned bucket_size : {1, 2, 3, 5, 6, 9, 255}) {
    for (const unsigned bits : {0, 12, 16, 24, 32}) {
      if (bucket_size == 255 && bits == 12) continue;
      CuckooFilter filter(100, 0.2, {bucket_size, 20, bits});
      add(filter, keys);
      add(filter, keys);
      std::vector<std::uint64_t> counts(keys.size());
      filter.count(keys, counts);
      CHECK(std::ranges::min(counts) == 2);
      CHECK(removed(filter, keys) == keys.size());
      CHECK(holds_all(filter, keys));
      CHECK(removed(filter, keys) == keys.size());
      CHECK(positives(filter, keys) == 0);
    }
  }
}

TEST_CASE("cuckoo: with RedisBloom's defaults it goes past 30,672 keys within its rate") {
  CuckooFilter filter(1024, 0.01, {.bucket_size = 2, .max_iterations = 20, .growth = {1}});
  const Hashes keys = numbers(50'000, 1);
  CHECK(fill_until_refused(filter, keys) == keys.size());
  CHECK(static_cast<double>(positives(filter, numbers(50'000, 2))) / 50'000 < 0.01);
}

TEST_CASE("cuckoo: one key added many times blocks no other") {
  CuckooFilter filter(1000, 0.01, {.growth = {Growth::never}});
  add(filter, Hashes(100'000, 7));
  CHECK(filter.count(7) == 100'000);
  CHECK(filter.test_and_insert(7) == Outcome::present);
  CHECK(fill_until_refused(filter, numbers(990, 1)) == 990);
  CHECK(filter.bytes() < 4000);
  CHECK(removed(filter, Hashes(100'001, 7)) == 100'000);
}

TEST_CASE("cuckoo: compaction frees stages") {
  CuckooFilter filter(1000, 0.01);
  const Hashes keys = numbers(50'000, 1);
  add(filter, keys);
  const auto kept = std::span(keys).last(900);
  CHECK(removed(filter, std::span(keys).first(49'100)) == 49'100);
  CHECK(filter.removals() == 49'100);
  filter.compact();
  CHECK(filter.info().stages.size() == 1);
  CHECK(filter.removals() == 0);
  CHECK(holds_all(filter, kept));
  CHECK(removed(filter, kept) == 900);
}

TEST_CASE("fuse: 9 bits a key at 0.4%, with repeats or with no keys") {
  CHECK(FuseFilter::bytes_for(1'000'000, 0.004) * 8 < 9'100'000);
  Hashes keys = numbers(10'000, 1);
  keys.resize(30'000, keys[0]);
  const FuseFilter filter(keys, 0.004);
  CHECK(filter.size() == 10'000);
  CHECK(holds_all(filter, keys));
  CHECK(measured_rate(FuseFilter(Hashes(), 0.5)) == 0);
  for (std::size_t count = 1; count < 400; ++count) {
    keys = numbers(count, count);
    CHECK(holds_all(FuseFilter(keys, min_error_rate), keys));
  }
}

TEST_CASE("an empty key is a key") {
  BlockedBloom filter(10, 0.01);
  filter.insert(std::string_view());
  CHECK(filter.may_contain(""));
  CHECK_FALSE(filter.may_contain(std::uint64_t{0}));
}
