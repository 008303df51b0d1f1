#include "base/line_reader.hpp"

#include <array>
#include <random>

#include <doctest/doctest.h>
#include <zlib.h>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "tests/support/files.hpp"

namespace forager {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

Lines lines_of(std::string_view bytes, std::size_t limit = LineReader::default_max_line_bytes) {
  const test::TempDir dir;
  test::write_file(dir / "input", bytes);
  LineReader reader(dir / "input", limit);
  Lines lines;
  while (const auto line = reader.next()) {
    lines.push_back(std::string(line->text) + (line->too_long ? "..." : ""));
    REQUIRE(line->number == lines.size());
  }
  return lines;
}

std::string gzipped(std::string_view text) {
  const test::TempDir dir;
  gzFile file = gzopen((dir / "packed").c_str(), "wb");
  gzfwrite(text.data(), 1, text.size(), file);
  gzclose(file);
  return test::read_file(dir / "packed");
}

TEST_CASE("every kind of line ending is read") {
  CHECK(lines_of("").empty());
  CHECK(lines_of("\n") == Lines{""});
  CHECK(lines_of("\r\na\nb\r\nc\rd\n\ne") == Lines{"", "a", "b", "c", "d", "", "e"});
  CHECK(lines_of("a\0\xFF\r\n"s) == Lines{"a\0\xFF"s});
}

TEST_CASE("byte order marks and gzip are undone") {
  const std::string utf16le =
      "\xFF\xFE"
      "a\0\r\0\n\0\xE9\0\x3D\xD8\x00\xDE"s;
  CHECK(lines_of("\xEF\xBB\xBFx\n") == Lines{"x"});
  CHECK(lines_of("\xEF\xBBx\n") == Lines{"\xEF\xBBx"});
  CHECK(lines_of(utf16le) == Lines{"a", "é😀"});
  CHECK(lines_of("\xFE\xFF\0x\0\n"s) == Lines{"x"});
  CHECK(lines_of(gzipped(utf16le)) == Lines{"a", "é😀"});
  CHECK(lines_of(gzipped("a\nb") + gzipped("") + gzipped("c\n")) == Lines{"a", "bc"});
}

TEST_CASE("unreadable input names its cause") {
  const std::string packed = gzipped("a\nb\n");
  const auto says = [](const char* text) { return doctest::Contains(text); };
  CHECK_THROWS_WITH_AS(lines_of(packed.substr(0, packed.size() - 3)), says("cut short"), Error);
  CHECK_THROWS_WITH_AS(lines_of(packed + "rubbish"), says("damaged"), Error);
  CHECK_THROWS_WITH_AS(lines_of("\xFF\xFEx"), says("UTF-16"), Error);
  CHECK_THROWS_WITH_AS(LineReader("no-such-file"), says("no-such-file: No such file"), Error);
  CHECK_THROWS_WITH_AS(LineReader("/").next(), says("Is a directory"), Error);
}

TEST_CASE("a long line is cut and marked, and the next is whole") {
  CHECK(lines_of("abc\nabcd\n" + std::string(1'000'000, 'x') + "\nz", 3) ==
        Lines{"abc", "abc...", "xxx...", "z"});
}

TEST_CASE("lines survive block boundaries") {
  std::mt19937 random(1);
  const std::array endings{"\n", "\r\n", "\r"};
  Lines expected;
  std::string text;
  while (text.size() < 1'500'000) {
    expected.emplace_back(1 + random() % 60, static_cast<char>('a' + random() % 26));
    text += expected.back() + endings[random() % endings.size()];
  }
  CHECK((lines_of(text) == expected));
  CHECK((lines_of(gzipped(text)) == expected));
}

TEST_CASE("a pipe's complete lines come without waiting for more") {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const Descriptor from(ends[0]);
  const Descriptor to(ends[1]);
  const auto send = [&](std::string_view text) { REQUIRE(::write(to.get(), text.data(), text.size()) > 0); };
  LineReader reader("/dev/fd/" + std::to_string(from.get()));

  send("a\nb\r");
  const auto first = reader.next();
  CHECK_FALSE(reader.may_block());
  CHECK(reader.next()->text == "b");
  CHECK(first->text == "a");
  CHECK(reader.may_block());
  send("\nc\nd");
  CHECK(reader.next()->text == "c");
  CHECK(reader.may_block());
}

}  // namespace
}  // namespace forager
