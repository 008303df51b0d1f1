// A store holds only hashes of dedup keys. To a release that works keys out in an earlier way, its URLs
// would look new, with no sign of trouble.
#pragma once

#include <cstdint>
#include <string_view>

#include <fmt/core.h>

#include "base/error.hpp"

namespace forager {

// Throws Error if `store` was written with a later dedup_key_version than `known`.
inline void require_known_keys(std::string_view store, std::int64_t stored, std::int64_t known) {
  if (stored <= known) return;
  throw Error(
      fmt::format("{} was written by a newer Forager (dedup keys of version {}; this one knows up to {})",
                  store, stored, known));
}

}  // namespace forager
