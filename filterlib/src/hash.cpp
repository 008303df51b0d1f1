#include <algorithm>
#include <bit>
#include <type_traits>

#include <sodium.h>
// Inlined, a batch of short keys is hashed without a call for each.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filterlib/error.hpp>
#include <filterlib/hash.hpp>

namespace filterlib {
namespace {

void start_sodium() {
  if (sodium_init() < 0) throw Error("libsodium could not start");
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

template <std::size_t Size>
std::array<std::uint8_t, Size> blake2b(std::string_view message, std::span<const std::uint8_t> key = {}) {
  start_sodium();
  std::array<std::uint8_t, Size> result{};
  crypto_generichash(result.data(), Size, bytes_of(message), message.size(), key.data(), key.size());
  return result;
}

[[gnu::noinline]] std::uint64_t siphash(std::string_view text, const Secret& secret) {
  std::array<unsigned char, crypto_shorthash_siphash24_BYTES> result{};
  crypto_shorthash_siphash24(result.data(), bytes_of(text), text.size(), secret.bytes.data());
  return std::bit_cast<std::uint64_t>(result);
}

// Kept apart from the default hash, whose constants fold and which then needs few registers.
[[gnu::noinline, gnu::flatten]] std::uint64_t seeded(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

#ifdef __x86_64__
// Mixes eight at a time, which leaves the scalar multiplier to XXH3. Returns the hashes left over.
[[gnu::target("avx512f,avx512dq")]] [[gnu::noinline]] std::span<std::uint64_t> mix_by_eights(
    std::span<std::uint64_t> hashes) {
  for (; hashes.size() >= 8; hashes = hashes.subspan(8))
    for (std::size_t i = 0; i < 8; ++i) hashes[i] = detail::mix(hashes[i]);
  return hashes;
}
#endif

void mix_all(std::span<std::uint64_t> hashes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq")) hashes = mix_by_eights(hashes);
#endif
  for (std::uint64_t& hash : hashes) hash = detail::mix(hash);
}

}  // namespace

Secret Secret::random() {
  start_sodium();
  Secret secret;
  randombytes_buf(secret.bytes.data(), secret.bytes.size());
  return secret;
}

Secret Secret::derive(std::string_view material) {
  return {blake2b<16>(material)};
}

// The check value comes from another function than the hashes do, so it is not the hash of any key.
Hasher::Hasher(const Secret& secret)
    : id_(std::bit_cast<std::array<std::uint64_t, 2>>(blake2b<16>("filterlib check", secret.bytes))[0]),
      secret_(secret) {}

[[gnu::flatten]] std::uint64_t Hasher::hash(std::string_view bytes) const {
  if (secret_) return siphash(bytes, *secret_);
  return id_ == 0 ? XXH3_64bits(bytes.data(), bytes.size()) : seeded(bytes, id_);
}

[[gnu::flatten]] void Hasher::digest(const Keys& keys, std::size_t first,
                                     std::span<std::uint64_t> digests) const {
  std::visit(
      [&]<class T>(std::span<const T> all) {
        const auto fill = [&](auto hash) {
          std::ranges::transform(all.subspan(first, digests.size()), digests.begin(), hash);
        };
        if constexpr (std::is_same_v<T, std::uint64_t>) {
          fill([](std::uint64_t hash) { return hash; });
        } else if (!secret_ && id_ == 0) {
          fill([](std::string_view key) { return XXH3_64bits(key.data(), key.size()); });
        } else {
          fill([this](std::string_view key) { return hash(key); });
        }
      },
      keys.keys_);
  mix_all(digests);
}

}  // namespace filterlib
