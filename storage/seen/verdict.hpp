// What a seen-set says of a key.
#pragma once

#include <cstdint>

namespace forager {

// Only the first two are final.
enum class Verdict : std::uint8_t {
  seen,
  is_new,
  maybe,       // The filter holds the key, or one that looks like it.
  unscreened,  // The filter was being rebuilt and could not say.
};

}  // namespace forager
