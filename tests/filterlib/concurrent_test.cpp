// Races on the scalable filter. They are meant to run under ThreadSanitizer too.
#include <atomic>
#include <barrier>
#include <thread>

#include <doctest/doctest.h>

#include "helpers.hpp"

using namespace filterlib;
using namespace filterlib::test;

TEST_SUITE("concurrent") {
  TEST_CASE("of the threads that offer a key, exactly one is told it is new") {
    constexpr std::size_t threads = 4;
    constexpr std::size_t step = 1000;
    const Hashes keys = numbers(40 * step, 1);
    // At this rate none of the keys is a false positive.
    ScalableBloom filter(10, 1e-9);
    std::vector<std::vector<Outcome>> outcomes(threads, std::vector<Outcome>(keys.size()));
    std::barrier together(threads);
    const auto offer = [&](std::size_t id) {
      for (std::size_t first = 0; first < keys.size(); first += step) {
        together.arrive_and_wait();
        if (id % 2 == 0) {
          filter.test_and_insert(std::span(keys).subspan(first, step),
                                 std::span(outcomes[id]).subspan(first, step));
        } else {
          for (std::size_t i = first + step; i-- > first;) outcomes[id][i] = filter.test_and_insert(keys[i]);
        }
      }
    };
    {
      std::vector<std::jthread> pool(threads);
      for (std::size_t id = 0; id < threads; ++id) pool[id] = std::jthread(offer, id);
    }
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < keys.size(); ++i)
      wrong +=
          std::ranges::count(outcomes, Outcome::added, [&](const auto& own) { return own[i]; }) == 1 ? 0 : 1;
    CHECK(wrong == 0);
    CHECK(filter.size() == keys.size());
  }

  TEST_CASE("queries, statistics, snapshots and merges see every finished insert while the filter grows") {
    const Hashes keys = numbers(20'000, 1);
    ScalableBloom filter(10, 0.01);
    std::atomic<std::size_t> done = 0;
    const std::jthread writer([&] {
      for (std::size_t first = 0; first < keys.size(); first += 100) {
        filter.insert(std::span(keys).subspan(first, 100));
        done = first + 100;
        std::this_thread::yield();
      }
    });
    for (std::size_t seen = 0, round = 0; seen < keys.size() && round < 200; ++round) {
      seen = done;
      const auto inserted = std::span(keys).first(seen);
      CHECK(holds_all(filter, inserted));
      CHECK(filter.info().items >= seen);
      CHECK(holds_all(from_bytes<ScalableBloom>(filter.to_bytes()), inserted));
      ScalableBloom copy(10, 0.01);
      copy.merge(filter);
      CHECK(holds_all(copy, inserted));
    }
  }
}
