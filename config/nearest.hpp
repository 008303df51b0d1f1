// Spelling suggestions for keys and commands.
#pragma once

#include <cstddef>
#include <string_view>

namespace forager::config {

// The fewest insertions, deletions and replacements that turn `a` into `b`, ignoring ASCII case.
std::size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace forager::config
