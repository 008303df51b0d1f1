// Random numbers that depend only on what they are for, so that any page can be made without the others.
#pragma once

#include <cstdint>

namespace forager::simweb {

// SplitMix64. The standard's distributions differ between libraries, so none is used.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  // An independent sequence for each `key`.
  Dice fork(std::uint64_t key) const { return Dice(Dice(Dice(state_).next() ^ key).next()); }

  std::uint64_t next() {
    std::uint64_t x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  // `bound` is at most 2^32.
  std::uint64_t below(std::uint64_t bound) { return (next() >> 32) * bound >> 32; }

  // From 0 up to 1.
  double share() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace forager::simweb
