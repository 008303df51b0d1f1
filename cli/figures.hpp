// Numbers as a person reads them in a report.
#pragma once

#include <cstdint>
#include <string>

namespace forager::cli {

// 1,234,567
std::string grouped(std::uint64_t count);
// 1.23 MB, to three significant digits or more.
std::string rounded_size(std::uint64_t bytes, int digits = 3);
// 0.42% or 87.5%
std::string percent(double fraction);

}  // namespace forager::cli
