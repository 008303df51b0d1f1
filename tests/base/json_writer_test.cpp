#include "base/json_writer.hpp"

#include <limits>
#include <random>

#include <boost/json/parse.hpp>
#include <doctest/doctest.h>

namespace forager {
namespace {

std::string written(std::string_view text) {
  std::string out;
  JsonWriter(out).value(text);
  return out;
}

TEST_CASE("values nest, with commas between them") {
  std::string out;
  JsonWriter json(out);
  json.begin_object().field("a", 1).field("b", "x").key("c").begin_array().value(true).value(0.5);
  json.begin_object().end_object().value(std::optional<int>()).value(std::numeric_limits<double>::infinity());
  json.end_array().field_or_null("d", "").field("e", WallTime()).end_object();
  CHECK(out == R"({"a":1,"b":"x","c":[true,0.5,{},null,null],"d":null,"e":"1970-01-01T00:00:00.000Z"})");
}

TEST_CASE("text is escaped, and ill-formed bytes are replaced") {
  CHECK(written("\"\\\n\x1b\u009b\u2028é😀") == R"("\"\\\n\u001b\u009b\u2028é😀")");
  CHECK(written("\t\x7f\u00a0cut\xc2") == "\"\\t\\u007f\u00a0cut\ufffd\"");
  CHECK(written("a\xFFz\xE2\x82") == "\"a\uFFFDz\uFFFD\"");
}

TEST_CASE("any bytes give JSON that a strict parser accepts") {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    CHECK(boost::json::parse(written(bytes)).is_string());
  }
}

}  // namespace
}  // namespace forager
