// Saving, loading and the keyed mode.
#include <filesystem>
#include <sstream>

#include <doctest/doctest.h>

#include "helpers.hpp"
#include "tests/support/files.hpp"

using namespace filterlib;
using namespace filterlib::test;
using forager::test::read_file;
using forager::test::TempDir;
using forager::test::write_file;

namespace {

namespace fs = std::filesystem;

// Grown, where the kind grows. The repeats reach a cuckoo filter's side table.
template <class F>
F sample(const Hasher& hasher = {}) {
  auto keys = urls(60, 1);
  keys.resize(64, keys[0]);
  if constexpr (requires(F filter) { filter.bytes(); }) {
    F filter = make<F>(8, 0.01, hasher);
    add(filter, keys);
    return filter;
  } else {
    return filled<F>(keys, 0.01, hasher);
  }
}

bool refused(std::string_view bytes) {
  try {
    any_from_bytes(bytes);
    return false;
  } catch (const FormatError&) {
    return true;
  }
}

// `bytes` with another number at `offset`, and with checksums to match.
std::string forged(const std::string& bytes, std::size_t offset, std::uint64_t number) {
  const auto word = [](std::uint64_t value) { return std::string(reinterpret_cast<const char*>(&value), 8); };
  std::string result = std::string(bytes).replace(offset, 8, word(number));
  for (std::size_t at = offset + 8; at + 8 <= bytes.size(); ++at) {
    if (bytes.substr(at, 8) == word(Hasher().hash(bytes.substr(0, at))))
      result.replace(at, 8, word(Hasher().hash(result.substr(0, at))));
  }
  return result;
}

}  // namespace

TEST_CASE_TEMPLATE("a filter comes back the same from a file, a stream or bytes", F, ALL_FILTERS) {
  const F filter = sample<F>(Hasher(99));
  const std::string bytes = filter.to_bytes();
  const TempDir dir;
  for (const bool compress : {false, true}) {
    filter.save(dir / "f", {compress});
    CHECK((load<F>(dir / "f").to_bytes() == bytes));
    CHECK(holds_all(*any_from_bytes(filter.to_bytes({compress})), urls(60, 1)));

    std::stringstream stream;
    filter.save(stream, {compress});
    stream << "next";
    CHECK((load<F>(stream).to_bytes() == bytes));
    std::string rest;
    stream >> rest;
    CHECK(rest == "next");
  }
}

// These files were written by the first release. They must load for good, and never be regenerated.
TEST_CASE_TEMPLATE("format version 1 stays readable", F, ALL_FILTERS) {
  const fs::path file = forager::test::source_dir() / "tests/filterlib/version1" /
                        (std::string(name(F::static_kind)) + ".filter");
  const F filter = load<F>(file);
  CHECK(holds_all(filter, urls(200, 1)));
  CHECK(positives(filter, urls(1000, 2)) < 30);
}

TEST_CASE("a keyed, compressed file of format version 1 stays readable") {
  const auto filter = load_any(forager::test::source_dir() / "tests/filterlib/version1/keyed.filter",
                               {.secret = Secret::derive("version 1")});
  CHECK(holds_all(*filter, urls(200, 1)));
}

TEST_CASE_TEMPLATE("every truncation and every flipped bit is noticed", F, ALL_FILTERS) {
  const F filter = sample<F>();
  for (const bool compress : {false, true}) {
    const std::string bytes = filter.to_bytes({compress});
    std::size_t missed = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      missed += refused(bytes.substr(0, at)) ? 0 : 1;
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ (1 << (at % 8)));
      // A few bits of a zstd frame do not affect its contents.
      if (!refused(damaged))
        missed += compress && from_bytes<F>(damaged).to_bytes() == filter.to_bytes() ? 0 : 1;
    }
    CHECK(missed == 0);
    CHECK(refused(bytes + "x"));
  }
}

// If these loaded, their counts could wrap round or a change could give a file that does not load.
TEST_CASE("numbers that contradict a filter's tables are refused, whatever the checksums say") {
  constexpr std::size_t stage_items = 13 * 8;
  constexpr std::size_t counters_used = 16 * 8;
  constexpr std::size_t most_entries = 20 * 8;
  const auto cuckoo = sample<CuckooFilter>();
  const std::uint64_t items = cuckoo.info().stages[0].items;
  CHECK_FALSE(refused(forged(cuckoo.to_bytes(), stage_items, items)));
  CHECK(refused(forged(cuckoo.to_bytes(), stage_items, items - 1)));
  CHECK_FALSE(refused(forged(cuckoo.to_bytes(), most_entries, 1)));
  CHECK(refused(forged(cuckoo.to_bytes(), most_entries, 0)));
  CHECK(refused(forged(sample<CountingBloom>().to_bytes(), counters_used, 1)));
}

TEST_CASE("cuckoo filters whose stages would not nest do not merge") {
  const auto filter = sample<CuckooFilter>();
  const std::size_t second_level = 22 * 8 + filter.info().stages[0].bytes;
  auto odd = from_bytes<CuckooFilter>(forged(filter.to_bytes(), second_level, 0));
  const std::string before = odd.to_bytes();
  CHECK_THROWS_WITH_AS(odd.merge(filter), doctest::Contains("different steps"), ArgumentError);
  CHECK((odd.to_bytes() == before));
}

TEST_CASE("a cuckoo filter's count of copies does not wrap round") {
  CuckooFilter filter(100, 0.01);
  add(filter, Hashes(3, 7));
  const std::string bytes = forged(filter.to_bytes(), filter.to_bytes().size() - 16, unlimited);
  filter = from_bytes<CuckooFilter>(bytes);
  CHECK(filter.insert(7U) == Outcome::added);
  filter.merge(from_bytes<CuckooFilter>(bytes));
  CHECK(from_bytes<CuckooFilter>(filter.to_bytes()).count(7U) == unlimited);
}

TEST_CASE("errors name the cause") {
  const TempDir dir;
  const auto fails = [&](std::string_view bytes, const char* reason) {
    write_file(dir / "f", bytes);
    CHECK_THROWS_WITH_AS(load<BlockedBloom>(dir / "f"), doctest::Contains(reason), FormatError);
  };
  const std::string good = sample<BlockedBloom>().to_bytes();
  fails("", "not a filter file");
  fails("https://example.org/\n", "not a filter file");
  fails(good.substr(0, good.size() - 20), "f: the filter is truncated");
  fails(good.substr(0, good.size() - 8) + "12345678", "checksum");
  fails(sample<FuseFilter>().to_bytes(), "expected a blocked filter, but found a fuse filter");
  CHECK_THROWS_WITH_AS(load_any(dir / "missing"), doctest::Contains("No such file"), Error);
  CHECK_THROWS_WITH_AS(load_any(dir.path()), doctest::Contains("Is a directory"), Error);
}

TEST_CASE("a sparse filter compresses, and a limit refuses it before it is allocated") {
  BlockedBloom filter(4'000'000, 0.01);
  const Hashes keys = numbers(20'000, 1);
  filter.insert(keys);
  const std::string packed = filter.to_bytes({.compress = true});
  CHECK(packed.size() < filter.info().bytes / 10);
  CHECK(holds_all(from_bytes<BlockedBloom>(packed), keys));
  CHECK_THROWS_AS(any_from_bytes(packed, {.max_bytes = 1'000'000}), FullError);
}

TEST_CASE("saving replaces a file whole, or not at all") {
  const TempDir dir;
  const auto filter = sample<BlockedBloom>();
  write_file(dir / "f", "old");
  fs::permissions(dir / "f", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_hard_link(dir / "f", dir / "old");
  fs::create_symlink("f", dir / "link");
  filter.save(dir / "link");
  CHECK((read_file(dir / "f") == filter.to_bytes()));
  CHECK(read_file(dir / "old") == "old");
  CHECK(fs::status(dir / "f").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK_THROWS_WITH_AS(filter.save(dir / "missing/f"), doctest::Contains("cannot write"), Error);
  CHECK_THROWS_AS(filter.save(dir.path()), Error);
  CHECK(std::distance(fs::directory_iterator(dir.path()), {}) == 3);
}

TEST_CASE_TEMPLATE("a keyed filter opens only with its secret, which is not in the file", F, ALL_FILTERS) {
  const Secret secret = Secret::derive("right");
  const std::string bytes = sample<F>(Hasher(secret)).to_bytes();
  CHECK(bytes.find(std::string(secret.bytes.begin(), secret.bytes.begin() + 4)) == std::string::npos);
  CHECK(holds_all(from_bytes<F>(bytes, {secret}), urls(60, 1)));
  CHECK_THROWS_WITH_AS(any_from_bytes(bytes), doctest::Contains("no secret"), FormatError);
  CHECK_THROWS_WITH_AS(any_from_bytes(bytes, {Secret::derive("wrong")}), doctest::Contains("not the one"),
                       FormatError);
  CHECK_THROWS_WITH_AS(any_from_bytes(sample<F>().to_bytes(), {secret}), doctest::Contains("not keyed"),
                       FormatError);
}

TEST_CASE("the hashes are XXH3 and SipHash-2-4") {
  CHECK(Hasher().hash("") == 0x2d06800538d394c2ULL);
  const Secret secret{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
  CHECK(Hasher(secret).hash("") == 0x726fdb47dd0e0e31ULL);
  CHECK_FALSE(Secret::random() == Secret::random());
}
