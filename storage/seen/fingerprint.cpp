#include "storage/seen/fingerprint.hpp"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace forager {

Fingerprint::Fingerprint(std::string_view key, std::uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), seed);
  const std::uint64_t high = std::max<std::uint64_t>(hash.high64, 1);
  words_ = {static_cast<std::uint32_t>(high), static_cast<std::uint32_t>(high >> 32U),
            static_cast<std::uint32_t>(hash.low64)};
}

}  // namespace forager
