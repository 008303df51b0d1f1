// What must hold for every kind of filter.
#include <random>

#include <doctest/doctest.h>

#include "helpers.hpp"

using namespace filterlib;
using namespace filterlib::test;

namespace {

// One key in eight comes from a small set, and so repeats.
template <class F>
void insert_some(F& filter, Hashes& members, std::mt19937_64& random) {
  for (std::size_t left = random() % 1500; left > 0; --left) {
    members.push_back(random() % 8 == 0 ? random() % 20 : random());
    static_cast<void>(filter.insert(members.back()));
  }
}

}  // namespace

TEST_CASE_TEMPLATE("every key is found, at any size", F, ALL_FILTERS) {
  for (const std::size_t count : {1, 2, 3, 15, 16, 17, 33, 255, 256, 257, 5000}) {
    for (const double rate : {0.5, 0.01, 1e-7}) {
      const auto keys = urls(count, count);
      const auto filter = filled<F>(keys, rate);
      CHECK(holds_all(filter, keys));
      CHECK(std::ranges::all_of(keys, [&](const std::string& key) { return filter.may_contain(key); }));
    }
  }
}

TEST_CASE_TEMPLATE("the measured error rate is the predicted one, and meets the one asked", F, ALL_FILTERS) {
  const Hashes keys = numbers(100'000, 1);
  for (const double rate : {0.5, 0.3, 0.05, 0.01, 0.001, 0.0001}) {
    CAPTURE(rate);
    const auto filter = filled<F>(keys, rate);
    const double measured = measured_rate(filter);
    const double predicted = filter.info().predicted_error_rate;
    CHECK(measured <= rate + tolerance(rate));
    // A scalable filter predicts for test_and_insert, which packs keys tighter than insert does.
    const double slack = std::is_same_v<F, ScalableBloom> || std::is_same_v<F, CuckooFilter> ? predicted : 0;
    CHECK(std::abs(measured - predicted) <= tolerance(predicted) + slack * predicted);
  }
}

TEST_CASE_TEMPLATE("bytes_for foresees the memory", F, ALL_FILTERS) {
  const Info info = filled<F>(numbers(1000, 1), 0.01).info();
  CHECK(info.stages.at(0).bytes == F::bytes_for(1000, 0.01));
}

TEST_CASE_TEMPLATE("single, batched and prehashed calls build the same filter", F, MUTABLE_FILTERS) {
  for (const Hasher& hasher : {Hasher(), Hasher(7), Hasher(Secret::derive("key"))}) {
    const auto keys = urls(3000, 1);
    auto single = make<F>(100, 0.01, hasher);
    Hashes hashes;
    for (const std::string& key : keys) {
      static_cast<void>(single.insert(key));
      hashes.push_back(hasher.hash(key));
    }
    const std::vector<std::string_view> views(keys.begin(), keys.end());
    for (const Keys batch : {Keys(keys), Keys(views), Keys(hashes)}) {
      auto batched = make<F>(100, 0.01, hasher);
      add(batched, batch);
      CHECK((batched.to_bytes() == single.to_bytes()));
    }
  }
}

TEST_CASE_TEMPLATE("growth loses no key and keeps the error rate", F, GROWING_FILTERS) {
  const Hashes keys = numbers(150'000, 2);
  for (const std::uint64_t start : {1, 1000}) {
    for (const double rate : {0.3, 0.01}) {
      auto filter = make<F>(start, rate);
      add(filter, keys);
      CHECK(holds_all(filter, keys));
      CHECK(filter.size() == keys.size());
      CHECK(filter.info().stages.size() >= 4);
      CHECK(filter.info().predicted_error_rate < rate);
      CHECK(measured_rate(filter) < rate);
    }
  }
}

TEST_CASE_TEMPLATE("a merge holds the keys of both", F, MUTABLE_FILTERS) {
  for (const std::size_t count : {300, 20'000}) {
    const Hashes left = numbers(count, 1);
    const Hashes right = numbers(count * 2, 2);
    auto ours = make<F>(1000, 0.01);
    auto theirs = make<F>(1000, 0.01);
    add(ours, left);
    add(theirs, right);
    ours.merge(theirs);
    if (count == 300) CHECK(ours.info().bytes == theirs.info().bytes);
    const Hashes later = numbers(count * 4, 3);
    add(ours, later);
    const auto loaded = from_bytes<F>(ours.to_bytes());
    for (const Hashes& keys : {left, right, later}) CHECK(holds_all(loaded, keys));
  }
}

TEST_CASE_TEMPLATE("a merge of grown filters states its new bound", F, GROWING_FILTERS) {
  auto ours = make<F>(1000, 0.01);
  auto theirs = make<F>(1000, 0.01);
  add(ours, numbers(80'000, 1));
  add(theirs, numbers(80'000, 2));
  ours.merge(theirs);
  CHECK(ours.size() == 160'000);
  CHECK(ours.info().error_rate > 0.01);
  CHECK(ours.info().error_rate < 0.02);
  CHECK(measured_rate(ours) < ours.info().error_rate);
}

TEST_CASE_TEMPLATE("a merge that does not match names the difference", F, MUTABLE_FILTERS) {
  auto filter = make<F>(1000, 0.01);
  const auto refuses = [&](const F& other, const char* reason) {
    CHECK_THROWS_WITH_AS(filter.merge(other), doctest::Contains(reason), ArgumentError);
  };
  refuses(make<F>(2000, 0.01), requires { filter.bytes(); } ? "capacity: 1000 and 2000" : "size in");
  refuses(make<F>(1000, 0.01, Hasher(5)), "seed: 0 and 5");
  refuses(make<F>(1000, 0.01, Hasher(Secret::random())), "keyed");
  refuses(filter, "itself");
  filter = make<F>(1000, 0.01, Hasher(Secret::random()));
  refuses(make<F>(1000, 0.01, Hasher(Secret::random())), "secret");
}

// A high error rate and a tiny start make keys collide within and across stages all the time.
TEST_CASE_TEMPLATE("random inserts, removals, merges and reloads lose no key", F, CountingBloom,
                   DeletableBloom, CuckooFilter) {
  constexpr std::uint64_t capacity = std::is_same_v<F, DeletableBloom> ? 3000 : 4;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    auto filter = make<F>(capacity, 0.3);
    Hashes members;
    for (int round = 0; round < 40; ++round) {
      insert_some(filter, members, random);
      if (round % 10 == 5) {
        auto other = make<F>(capacity, 0.3);
        insert_some(other, members, random);
        filter.merge(other);
      }
      std::ranges::shuffle(members, random);
      std::size_t refused = 0;
      for (std::size_t left = random() % (members.size() + 1); left > 0; --left, members.pop_back())
        refused += filter.remove(members.back()) == Removal::absent ? 1 : 0;
      if constexpr (std::is_same_v<F, CuckooFilter>) {
        if (round % 3 == 0) filter.compact();
        REQUIRE(filter.size() == members.size());
      }
      if (round % 7 == 0) filter = from_bytes<F>(filter.to_bytes());
      REQUIRE(refused == 0);
      REQUIRE(holds_all(filter, members));
    }
  }
}

TEST_CASE_TEMPLATE("arguments out of range are refused", F, MUTABLE_FILTERS) {
  for (const double rate : {0.0, -1.0, 0.51, 1e-13, std::nan("")})
    CHECK_THROWS_WITH_AS(make<F>(10, rate), doctest::Contains("error rate"), ArgumentError);
  for (const std::uint64_t capacity : {std::uint64_t{0}, max_capacity + 1})
    CHECK_THROWS_WITH_AS(make<F>(capacity, 0.01), doctest::Contains("capacity"), ArgumentError);
  std::vector<std::uint8_t> too_few(2);
  CHECK_THROWS_AS(make<F>(10, 0.01).may_contain(numbers(3, 1), too_few), ArgumentError);
  CHECK(positives(make<F>(10, 0.01), Hashes()) == 0);
}
