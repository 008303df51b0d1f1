// The shape of a simulated web. Equal settings give byte-for-byte equal pages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace forager::simweb {

// describe_settings() explains each field. A `double` is a share, from 0 to 1.
struct Settings {
  std::uint64_t seed = 1;
  std::uint64_t pages = 1000;
  std::uint64_t hosts = 1;
  std::uint64_t page_bytes = 15'000;
  std::uint64_t links = 50;
  std::uint64_t new_links = 5;

  double broken = 0;
  double redirects = 0;
  double disallowed = 0;
  double outside = 0;
  double tracking = 0;
  double failures = 0;
  double flaky = 0;
  double changing = 0;
  Duration change_period{1000};
  Duration crawl_delay{0};
  std::uint64_t crawl_delay_every = 1;
  Duration latency{0};
  double latency_spread = 0;

  bool gzip = false;
  std::uint64_t port = 0;
  std::string ca_file;
  std::string log_file;
};

// Two dozen small sites with every kind of link, which take about 8 seconds at a delay of 50 ms.
Settings demo_settings();

// These throw UsageError.
void assign(Settings& settings, std::string_view key, std::string_view value);
void validate(const Settings& settings);

// A line for each key, with its default.
std::string describe_settings();

}  // namespace forager::simweb
