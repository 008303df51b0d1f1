#include <doctest/doctest.h>

#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

namespace forager::fuzz {

TEST_CASE("every fuzz target passes its samples, whole and cut short") {
  for (const Target& target : targets()) {
    const std::string name(target.name);
    CAPTURE(name);
    CHECK(std::filesystem::exists(test::source_dir() / "tests/fuzz/dictionaries" / (name + ".dict")));
    const std::vector<std::string> samples = target.samples();
    CHECK_FALSE(samples.empty());
    for (std::size_t sample = 0; sample < samples.size(); ++sample) {
      CAPTURE(sample);
      for (std::size_t eighths = 0; eighths <= 8; ++eighths) {
        CAPTURE(eighths);
        CHECK_NOTHROW(target.check(samples[sample].substr(0, samples[sample].size() * eighths / 8)));
      }
    }
  }
}

}  // namespace forager::fuzz
