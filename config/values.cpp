#include "config/values.hpp"

#include <array>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "base/ascii.hpp"

namespace forager::config {
namespace {

struct Unit {
  std::string_view names;  // The first is the one that is printed.
  std::uint64_t worth;
};

// Largest first, since a value is printed in the first unit that divides it.
constexpr std::array<Unit, 6> time_units{{{"d day days", 86'400'000},
                                          {"h hr hrs hour hours", 3'600'000},
                                          {"m min mins minute minutes", 60'000},
                                          {"s sec secs second seconds", 1000},
                                          {"ms msec millisecond milliseconds", 1},
                                          {"w week weeks", 604'800'000}}};
constexpr std::array<Unit, 9> size_units{{{"TiB T", 1ULL << 40U},
                                          {"TB", 1'000'000'000'000},
                                          {"GiB G", 1ULL << 30U},
                                          {"GB", 1'000'000'000},
                                          {"MiB M", 1ULL << 20U},
                                          {"MB", 1'000'000},
                                          {"KiB K", 1ULL << 10U},
                                          {"KB", 1000},
                                          {"B byte bytes", 1}}};

// Doubles hold every whole number below this.
constexpr double exact_limit = 0x1p53;

bool is_one_of(std::string_view word, std::string_view names) {
  while (!names.empty()) {
    if (ascii::iequals(word, ascii::take_until(names, ' '))) return true;
  }
  return false;
}

template <typename Predicate>
std::string_view take_while(std::string_view& text, Predicate belongs) {
  const std::string_view head(text.begin(), std::ranges::find_if_not(text, belongs));
  text = ascii::trim(text.substr(head.size()));
  return head;
}

// Removes one number and its unit from `text`, and gives their product.
std::optional<double> take_quantity(std::string_view& text, std::span<const Unit> units) {
  const auto number =
      ascii::to_number<double>(take_while(text, [](char c) { return ascii::is_digit(c) || c == '.'; }));
  const std::string_view name = take_while(text, ascii::is_alpha);
  const auto unit = std::ranges::find_if(units, [&](const Unit& u) { return is_one_of(name, u.names); });
  if (!number || unit == units.end()) return std::nullopt;
  return *number * static_cast<double>(unit->worth);
}

std::string format_quantity(std::uint64_t amount, std::span<const Unit> units) {
  if (amount == 0) return "0";
  Unit unit = *std::ranges::find_if(units, [&](const Unit& u) { return amount % u.worth == 0; });
  return fmt::format("{}{}", amount / unit.worth, ascii::take_until(unit.names, ' '));
}

// Drops separators that stand between groups of three digits. Any other is left to fail the parse.
std::string without_grouping(std::string_view text) {
  std::string digits;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool separator = text[i] == '_' || text[i] == ',';
    if (!separator || i == 0 || (text.size() - i) % 4 != 0) digits += text[i];
  }
  return digits;
}

}  // namespace

std::optional<bool> parse_bool(std::string_view text) {
  if (is_one_of(ascii::trim(text), "true yes on 1")) return true;
  if (is_one_of(ascii::trim(text), "false no off 0")) return false;
  return std::nullopt;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  text = ascii::trim(text);
  if (const auto count = ascii::to_number<std::uint64_t>(without_grouping(text))) return count;
  // Only with an exponent: "1.000" is a thousand in much of the world.
  if (text.find_first_of("eE") == std::string_view::npos) return std::nullopt;
  const auto number = ascii::to_number<double>(text);
  if (!number || *number < 0 || *number >= exact_limit || *number != std::floor(*number)) return std::nullopt;
  return static_cast<std::uint64_t>(*number);
}

std::optional<double> parse_number(std::string_view text) {
  text = ascii::trim(text);
  const bool percent = text.ends_with('%');
  const auto number = ascii::to_number<double>(ascii::trim(text.substr(0, text.size() - (percent ? 1 : 0))));
  if (!number || !std::isfinite(*number)) return std::nullopt;
  return percent ? *number / 100 : *number;
}

std::optional<Duration> parse_duration(std::string_view text) {
  text = ascii::trim(text);
  double milliseconds = 0;
  if (const auto seconds = ascii::to_number<double>(text)) {
    milliseconds = *seconds * 1000;
  } else {
    do {
      const auto part = take_quantity(text, time_units);
      if (!part) return std::nullopt;
      milliseconds += *part;
    } while (!text.empty());
  }
  // The bound keeps an instant plus a duration, in nanoseconds, from overflowing.
  constexpr double century = 100 * 365.25 * 86'400'000;
  if (!std::isfinite(milliseconds) || milliseconds < 0 || milliseconds > century) return std::nullopt;
  // A pause that the user asked for is never rounded down to none.
  return Duration(milliseconds > 0 ? std::max(1LL, std::llround(milliseconds)) : 0);
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  if (const auto bytes = parse_count(text)) return bytes;
  text = ascii::trim(text);
  const auto bytes = take_quantity(text, size_units);
  if (!bytes || !text.empty() || *bytes >= exact_limit) return std::nullopt;
  return static_cast<std::uint64_t>(std::llround(*bytes));
}

std::string format_duration(Duration duration) {
  return format_quantity(static_cast<std::uint64_t>(duration.count()), time_units);
}

std::string format_size(std::uint64_t bytes) {
  return format_quantity(bytes, size_units);
}

}  // namespace forager::config
