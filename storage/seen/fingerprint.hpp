// What a seen-set keeps of a key. Among a billion keys, the chance that any two share a fingerprint is
// about 1 in 10^11.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace forager {

// 96 bits of seeded XXH3, in 12 bytes.
class Fingerprint {
 public:
  // The null fingerprint, which no key has.
  Fingerprint() = default;
  Fingerprint(std::string_view key, std::uint64_t seed);

  // Zero only in the null fingerprint.
  std::uint64_t high() const { return std::uint64_t{words_[1]} << 32U | words_[0]; }
  std::uint32_t low() const { return words_[2]; }

  friend bool operator==(const Fingerprint& a, const Fingerprint& b) {
    return a.high() == b.high() && a.low() == b.low();
  }
  friend bool operator<(const Fingerprint& a, const Fingerprint& b) {
    return a.high() != b.high() ? a.high() < b.high() : a.low() < b.low();
  }

 private:
  std::array<std::uint32_t, 3> words_{};
};

// The number stored with a key: a row id for the crawler, a time for the service.
using Tag = std::uint32_t;
constexpr Tag max_tag = 0xFFFF'FFFD;

}  // namespace forager
