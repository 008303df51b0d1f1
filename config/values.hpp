// Values as users spell them in a file, a flag or a request. A parser gives nothing for text that it cannot
// read or that does not fit, and reads back exactly what the matching formatter wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace forager::config {

// true, yes, on or 1, and their opposites, in any case.
std::optional<bool> parse_bool(std::string_view text);
// 1000000, 1_000_000, 1,000,000 or 1e6.
std::optional<std::uint64_t> parse_count(std::string_view text);
// 0.01, 1e-2 or 1%.
std::optional<double> parse_number(std::string_view text);
// 500ms, 1.5s, 1h30m, 7d or "2 weeks", up to a century. A bare number is seconds.
std::optional<Duration> parse_duration(std::string_view text);
// 4096, 500kB or 1.5GiB. KB, MB, GB and TB count in thousands; KiB or a lone K, and so on, in 1,024s.
std::optional<std::uint64_t> parse_size(std::string_view text);

std::string format_duration(Duration duration);
std::string format_size(std::uint64_t bytes);

// What to tell a user whose text a parser refused.
inline constexpr std::string_view bool_hint = "true or false";
inline constexpr std::string_view count_hint = "a whole number, 0 or more";
inline constexpr std::string_view number_hint = "a number, such as 0.01";
inline constexpr std::string_view duration_hint = "a duration, such as 500ms, 1.5s, 2h or 7d";
inline constexpr std::string_view size_hint = "a size, such as 4096, 500KB or 32MiB";

}  // namespace forager::config
