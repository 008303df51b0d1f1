#include <cstdlib>
#include <random>

#include <doctest/doctest.h>

#include "base/error.hpp"
#include "config/load.hpp"
#include "config/print.hpp"
#include "config/settings.hpp"
#include "config/values.hpp"
#include "tests/support/files.hpp"

namespace forager::config {
namespace {

using namespace std::chrono_literals;

Settings load_text(std::string_view yaml, const std::vector<Override>& overrides = {}) {
  const test::TempDir folder;
  test::write_file(folder / "f.yaml", yaml);
  return load((folder / "f.yaml").string(), overrides);
}

// The message from the file's name on.
std::string error_in(std::string_view yaml) {
  try {
    load_text(yaml);
  } catch (const UsageError& error) {
    const std::string message = error.what();
    return message.substr(message.find("f.yaml"));
  }
  return "no error";
}

TEST_CASE("values are read as people write them") {
  CHECK(parse_duration("500ms") == 500ms);
  CHECK(parse_duration("1.5") == 1500ms);
  CHECK(parse_duration("1h 30m") == 90min);
  CHECK(parse_duration("2 Weeks") == 336h);
  CHECK(parse_duration("0") == 0ms);
  CHECK(parse_duration("0.0001") == 1ms);
  for (const char* bad : {"", "-1", "1x", "s", "1h30", "nan", "inf", "1,5s", "99999999d"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_duration(bad));
  }
  CHECK(parse_size("32MiB") == 32U << 20U);
  CHECK(parse_size("1.5 kb") == 1500);
  CHECK(parse_size("2k") == 2048);
  CHECK_FALSE(parse_size("1MB1"));
  CHECK(parse_count("1,000,000") == 1'000'000);
  CHECK(parse_count("1e6") == 1'000'000);
  for (const char* bad : {"", "-1", "1.000", "1,5", "1e-1", "18446744073709551616"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_count(bad));
  }
  CHECK(parse_number("1%") == 0.01);
}

TEST_CASE("a formatted value reads back") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    const std::uint64_t amount = (random() % 1000) * (round % 2 == 0 ? 1ULL << (random() % 30) : 60'000);
    CHECK(parse_size(format_size(amount)) == amount);
    CHECK(parse_duration(format_duration(Duration(amount))) == Duration(amount));
  }
}

TEST_CASE("the command line outranks the file, which outranks the defaults") {
  const Settings settings = load_text(
      "politeness: {delay: 3s, per_host: 2}\ncrawl.scope: Domain\nseeds: one\ncrawl:\n  include: [a, b]\n"
      "  exclude: [c]\n  max_depth: 2\n",
      {{"politeness.delay", "2s", "--delay"},
       {"crawl.include", "[x]", "--include", true},
       {"crawl.include", "[y, z]", "--set"},
       {"crawl.max_depth", "none", "--max-depth"}});
  CHECK(settings.politeness.delay == 2s);
  CHECK(settings.politeness.per_host == 2);
  CHECK(settings.politeness.per_address == 8);
  CHECK(settings.crawl.scope == Scope::domain);
  CHECK(settings.seeds == TextList{"one"});
  CHECK(settings.crawl.include == TextList{"[x]", "y", "z"});
  CHECK(settings.crawl.exclude == TextList{"c"});
  CHECK_FALSE(settings.crawl.max_depth);
  CHECK(settings.origins.at("politeness.delay") == "--delay");
  CHECK(settings.was_set("politeness.per_host"));
  CHECK_FALSE(settings.was_set("politeness.per_address"));
}

TEST_CASE("the environment stands between the file and the flags") {
  ::setenv("FORAGER_TOKEN", "environment", 1);
  CHECK(load_text("service.token: file").service.token == "environment");
  CHECK(load_text("", {{"service.token", "flag", "--set"}}).service.token == "flag");
  ::unsetenv("FORAGER_TOKEN");
}

TEST_CASE("an error names the file, the line and the cause") {
  CHECK(error_in("politeness:\n  dely: 1s") ==
        "f.yaml:2: unknown key 'politeness.dely'; the nearest valid key is 'politeness.delay'");
  CHECK(error_in("crawl:\n\n  delay: 1s") ==
        "f.yaml:3: unknown key 'crawl.delay'; the nearest valid key is 'politeness.delay'");
  CHECK(error_in("revisit:\n  rules:\n    - mach: a") ==
        "f.yaml:3: unknown key 'revisit.rules.mach'; the nearest valid key is 'revisit.rules.match'");
  CHECK(error_in("revisit:\n  rules:\n    - match: a") ==
        "f.yaml:3: revisit.rules: this entry lacks 'interval'");
  CHECK(error_in("crawl:\n  scope: site") ==
        "f.yaml:2: crawl.scope: 'site' is not one of host|domain|prefix|any");
  CHECK(error_in("politeness.per_host: 0") == "f.yaml:1: politeness.per_host: '0' is below the minimum, 1");
  CHECK(error_in("crawl.max_depth: 5000000000").ends_with("is above the maximum, 4294967295"));
  CHECK(error_in("crawl:\n  include:\n    - a\n    - (")
            .starts_with("f.yaml:4: crawl.include: '(' is not a regular"));
  CHECK(error_in("crawl.threads: 1\ncrawl:\n  threads: 2") == "f.yaml:3: crawl.threads is given twice");
  CHECK(error_in("crawl:\n  threads: [1\n").find("not valid YAML") != std::string::npos);
  CHECK(error_in("crawl:\n\tthreads: 1\n\twatch: no").ends_with("indented with a tab; use spaces)"));
  CHECK(error_in("```yaml\ncrawl.watch: no\n```").ends_with("lines of a pasted code block)"));
  CHECK(error_in("crawl: 5").starts_with("f.yaml:1: crawl: expected keys with values"));
  CHECK(error_in("revisit.max: 1m") == "f.yaml:1: revisit.min (1h) is longer than revisit.max (1m)");
  CHECK_THROWS_AS(load("missing.yaml"), UsageError);
}

TEST_CASE("a file saved with other line ends reads the same") {
  CHECK(load_text("# mine\rfetch:\r  user_agent: me\r").fetch.user_agent == "me");
  CHECK(load_text("\xEF\xBB\xBF# mine\r\nfetch:\r\n  user_agent: me \r\n\r\n").fetch.user_agent == "me");
}

TEST_CASE("printed settings load back") {
  const Settings settings = load_text(R"(
seeds: ["off", "a: b # c", "é\"\\", "null", "~"]
crawl: {max_time: 90m, exclude: '\.zip$'}
fetch: {max_body: 1500, hosts: [{host: a, user: u}, {host: b}]}
revisit: {after: 0, rules: [{match: x, interval: 2h}]}
dedup: {error_rate: 1e-5}
)");
  const Settings again = load_text(to_yaml(settings));
  CHECK(to_yaml(again) == to_yaml(settings));
  CHECK(again.seeds == TextList{"off", "a: b # c", "é\"\\", "null", "~"});
  CHECK(again.revisit.after == 0ms);
  CHECK(again.revisit.rules.at(0).interval == 2h);
  CHECK(again.fetch.hosts.at(1).host == "b");
}

TEST_CASE("secrets are never printed") {
  const Settings settings = load_text(
      "service.token: hush\nfetch:\n  proxy: hush\n  hosts: [{host: a, password: hush, headers: {X: hush}}]");
  CHECK(settings.fetch.hosts.at(0).headers.at("X") == "hush");
  CHECK(to_yaml(settings).find("hush") == std::string::npos);
  CHECK(load_text(to_yaml(settings)).service.token.empty());
  CHECK(error_in(R"(fetch.hosts: [{host: a, headers: {X: "hush\r\nY: z"}}])") ==
        "f.yaml:1: fetch.hosts.headers: the value holds a line break or another control character");
}

TEST_CASE("the examples load") {
  for (const char* name : {"site.yaml", "broad.yaml", "service.yaml"}) {
    CHECK(load((test::source_dir() / "config/examples" / name).string()).was_set("data_dir"));
  }
}

TEST_CASE("docs/settings.md ends with the output of forager config --reference") {
  CHECK(test::read_file(test::source_dir() / "docs/settings.md").ends_with(reference()));
}

}  // namespace
}  // namespace forager::config
