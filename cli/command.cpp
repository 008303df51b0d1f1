#include "cli/command.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "config/values.hpp"

namespace forager::cli {
namespace {

template <typename T>
std::optional<T> parsed(const std::string& name, const std::optional<std::string>& text,
                        std::optional<T> (*parse)(std::string_view), std::string_view hint) {
  if (!text) return std::nullopt;
  if (const std::optional<T> value = parse(*text)) return value;
  throw UsageError(fmt::format("{}: '{}' is not {}", name, *text, hint));
}

}  // namespace

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return list(name).back();
}

std::optional<std::uint64_t> Arguments::count(const std::string& name) const {
  return parsed(name, text(name), config::parse_count, config::count_hint);
}

std::optional<double> Arguments::number(const std::string& name) const {
  return parsed(name, text(name), config::parse_number, config::number_hint);
}

std::optional<Duration> Arguments::duration(const std::string& name) const {
  return parsed(name, text(name), config::parse_duration, config::duration_hint);
}

std::optional<std::uint64_t> Arguments::size(const std::string& name) const {
  return parsed(name, text(name), config::parse_size, config::size_hint);
}

}  // namespace forager::cli
