#include "cli/figures.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>

namespace forager::cli {

std::string grouped(std::uint64_t count) {
  return fmt::to_string(fmt::group_digits(count));
}

std::string rounded_size(std::uint64_t bytes, int digits) {
  static constexpr std::array units{"B", "KB", "MB", "GB", "TB", "PB", "EB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  const double rounds_to_a_thousand = 1000 - std::pow(10, 3 - digits) / 2;
  for (; size >= rounds_to_a_thousand; ++unit) size /= 1000;
  return fmt::format("{:.{}g} {}", size, digits, units.at(unit));
}

std::string percent(double fraction) {
  if (fraction > 0 && fraction < 1e-6) return "under 0.0001%";
  return fmt::format("{:.{}g}%", 100 * fraction, fraction < 0.1 ? 2 : 3);
}

}  // namespace forager::cli
