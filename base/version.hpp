// The product's version, as set in the top CMakeLists.txt.
#pragma once

#include <string_view>

namespace forager {

std::string_view version();

}  // namespace forager
