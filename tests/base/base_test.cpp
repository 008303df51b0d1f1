#include <doctest/doctest.h>

#include "base/ascii.hpp"
#include "base/printable.hpp"
#include "base/time.hpp"

namespace forager {

TEST_CASE("printable replaces control characters and keeps other text") {
  CHECK(printable("a\x1b[2Jb\n") == "a\uFFFD[2Jb\uFFFD");
  CHECK(printable("\u009B31m é£") == "\uFFFD31m é£");
  CHECK(printable("caf\xE9 \x9B \xE2\x82") == "caf\uFFFD \uFFFD \uFFFD");
}

TEST_CASE("wall times are written in UTC with milliseconds") {
  CHECK(to_iso8601(WallTime(Duration(1'709'210'096'007))) == "2024-02-29T12:34:56.007Z");
}

TEST_CASE("a number must fill its text and fit its type") {
  CHECK(ascii::to_number<int>("-42") == -42);
  CHECK_FALSE(ascii::to_number<int>("42 "));
  CHECK_FALSE(ascii::to_number<std::uint8_t>("256"));
}

}  // namespace forager
