#include "simweb/settings.hpp"

#include <array>
#include <variant>

#include <fmt/format.h>

#include "base/ascii.hpp"
#include "base/error.hpp"

namespace forager::simweb {
namespace {

struct Key {
  std::string_view name;
  std::variant<std::uint64_t Settings::*, double Settings::*, Duration Settings::*, bool Settings::*,
               std::string Settings::*>
      field;
  std::string_view help;
};

constexpr std::array keys{
    Key{"seed", &Settings::seed, "picks the text, the links and the failures"},
    Key{"pages", &Settings::pages, "pages in all, dealt evenly to the hosts"},
    Key{"hosts", &Settings::hosts, "hosts, each on its own 127.x.y.z address"},
    Key{"page_bytes", &Settings::page_bytes, "size of a page, unless its links need more"},
    Key{"links", &Settings::links, "links on a page, not counting the odd ones below"},
    Key{"new_links", &Settings::new_links, "how many of them lead a level down; near links, most are new"},
    Key{"broken", &Settings::broken, "share of pages with a link that answers 404"},
    Key{"redirects", &Settings::redirects, "share of pages with a link that answers 301"},
    Key{"disallowed", &Settings::disallowed, "share of pages with a link that robots.txt forbids"},
    Key{"outside", &Settings::outside, "share of pages with a link to a host that is no seed"},
    Key{"tracking", &Settings::tracking, "share of pages with a link that carries utm_source"},
    Key{"failures", &Settings::failures, "share of pages that fail once: 503, 429, a reset or a cut body"},
    Key{"flaky", &Settings::flaky, "share of all requests that fail, in those ways or by stalling"},
    Key{"changing", &Settings::changing, "share of pages whose text changes"},
    Key{"change_period_ms", &Settings::change_period, "a page changes every 1, 2, 4, 8, 16 or 32 periods"},
    Key{"crawl_delay_ms", &Settings::crawl_delay, "Crawl-delay in robots.txt; 0 for none"},
    Key{"crawl_delay_every", &Settings::crawl_delay_every,
        "only every Nth host, from the first, asks for it"},
    Key{"latency_ms", &Settings::latency, "mean wait before each reply"},
    Key{"latency_spread", &Settings::latency_spread, "share by which a host's wait may differ from the mean"},
    Key{"gzip", &Settings::gzip, "compress pages for clients that accept it"},
    Key{"port", &Settings::port, "port of every host; 0 picks a free one"},
    Key{"ca_file", &Settings::ca_file, "serve HTTPS, and write the CA's certificate here"},
    Key{"log_file", &Settings::log_file, "log each request here: monotonic time, host, target, status"},
};

// Each returns what it expected, or nothing if `text` was good.
std::string_view parse(std::string_view text, std::uint64_t& field) {
  const auto number = ascii::to_number<std::uint64_t>(text);
  field = number.value_or(0);
  return number ? "" : "a whole number";
}

std::string_view parse(std::string_view text, double& field) {
  field = ascii::to_number<double>(text).value_or(-1);
  return field >= 0 && field <= 1 ? "" : "a share from 0 to 1";
}

std::string_view parse(std::string_view text, Duration& field) {
  const auto number = ascii::to_number<std::uint32_t>(text);
  field = Duration(number.value_or(0));
  return number ? "" : "a whole number of milliseconds";
}

std::string_view parse(std::string_view text, bool& field) {
  field = text == "true";
  return field || text == "false" ? "" : "true or false";
}

std::string_view parse(std::string_view text, std::string& field) {
  field = text;
  return "";
}

std::string show(Duration value) {
  return fmt::to_string(value.count());
}

std::string show(const auto& value) {
  return fmt::format("{}", value);
}

void require_range(std::string_view name, std::uint64_t value, std::uint64_t least, std::uint64_t most) {
  if (value < least || value > most) {
    throw UsageError(fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
  }
}

}  // namespace

Settings demo_settings() {
  return {.pages = 2880,
          .hosts = 24,
          .page_bytes = 9000,
          .links = 30,
          .broken = 0.03,
          .redirects = 0.03,
          .disallowed = 0.04,
          .outside = 0.06,
          .tracking = 0.2,
          .latency = Duration(6),
          .latency_spread = 0.9,
          .gzip = true};
}

void assign(Settings& settings, std::string_view key, std::string_view value) {
  const auto* found = std::ranges::find(keys, key, &Key::name);
  if (found == keys.end()) throw UsageError(fmt::format("unknown setting '{}'", key));
  const auto expected = std::visit([&](auto field) { return parse(value, settings.*field); }, found->field);
  if (!expected.empty()) throw UsageError(fmt::format("{} must be {}, not '{}'", key, expected, value));
}

void validate(const Settings& settings) {
  require_range("hosts", settings.hosts, 1, 10'000'000);
  require_range("pages", settings.pages, settings.hosts, 4'000'000'000);
  require_range("page_bytes", settings.page_bytes, 0, 100'000'000);
  require_range("links", settings.links, 1, 1'000'000);
  require_range("new_links", settings.new_links, 1, 1'000'000);
  require_range("change_period_ms", settings.change_period.count(), 1, UINT32_MAX);
  require_range("crawl_delay_every", settings.crawl_delay_every, 1, UINT32_MAX);
  require_range("port", settings.port, 0, UINT16_MAX);
}

std::string describe_settings() {
  const Settings defaults;
  std::string text;
  for (const Key& key : keys) {
    const std::string value = std::visit([&](auto field) { return show(defaults.*field); }, key.field);
    text += fmt::format("  {:<24}{}\n", fmt::format("{}={}", key.name, value), key.help);
  }
  return text;
}

}  // namespace forager::simweb
