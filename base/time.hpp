// The two kinds of time. Instants pace requests; wall times are stored and shown.
#pragma once

#include <chrono>
#include <string>

namespace forager {

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::steady_clock::time_point;
using WallTime = std::chrono::sys_time<Duration>;

inline Instant instant_now() {
  return std::chrono::steady_clock::now();
}

inline WallTime wall_now() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

// "2024-05-01T12:00:00.250Z"
std::string to_iso8601(WallTime time);

}  // namespace forager
