// What the system lets this process use.
#pragma once

#include <cstddef>

namespace forager {

std::size_t usable_cores();

// Raises the limit on open files, usually 1,024, as far as it goes. Returns the limit now in force.
std::size_t raise_open_file_limit();

}  // namespace forager
