#include "cli/figures.hpp"

#include <array>

#include <fmt/format.h>

namespace forager::cli {

std::string grouped(std::uint64_t count) {
  return fmt::to_string(fmt::group_digits(count));
}

std::string rounded_size(std::uint64_t bytes) {
  static constexpr std::array units{"B", "KB", "MB", "GB", "TB", "PB", "EB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 999.5; ++unit) size /= 1000;
  return fmt::format("{:.3g} {}", size, units.at(unit));
}

std::string percent(double fraction) {
  return fmt::format("{:.{}g}%", 100 * fraction, fraction < 0.1 ? 2 : 3);
}

}  // namespace forager::cli
