#include <algorithm>
#include <numeric>
#include <vector>

#include <doctest/doctest.h>

#include <filterlib/scalable_bloom.hpp>

#include "tests/support/files.hpp"

using namespace filterlib;

TEST_CASE("a scalable filter keeps its keys and its error rate through growth, saving and loading") {
  for (const double rate : {0.5, 0.3, 0.01, 0.0001}) {
    std::vector<std::uint64_t> keys(300'000);
    std::iota(keys.begin(), keys.end(), 0);
    ScalableBloom filter(1, rate);
    std::vector<Outcome> outcomes(keys.size());
    const std::size_t added = filter.test_and_insert(keys, outcomes);
    CHECK(added == filter.size());
    const forager::test::TempDir dir;
    filter.save(dir / "f", {.compress = rate < 0.1});
    const auto loaded = load<ScalableBloom>(dir / "f");
    std::vector<std::uint8_t> found(keys.size());
    loaded.may_contain(keys, found);
    CHECK(std::ranges::count(found, 0) == 0);
    std::iota(keys.begin(), keys.end(), keys.size());
    loaded.may_contain(keys, found);
    const double measured = static_cast<double>(std::ranges::count(found, 1)) / 300'000;
    CHECK(measured < rate);
    MESSAGE(measured, " ", loaded.info().predicted_error_rate, " ",
            ScalableBloom::bytes_for(100'000'000, rate));
  }
}
