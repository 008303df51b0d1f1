// The loops behind every batched call.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <filterlib/error.hpp>
#include <filterlib/hash.hpp>

namespace filterlib::detail {

using Digests = std::span<const std::uint64_t>;

inline constexpr std::size_t chunk_size = 256;

inline void require_results(const Keys& keys, std::size_t results) {
  if (results != keys.size()) throw ArgumentError("a batch needs exactly one result for each key");
}

// Calls visit(digests, index of the first) for each run of up to chunk_size keys.
template <class Visit>
void for_each_chunk(const Hasher& hasher, const Keys& keys, Visit visit) {
  std::array<std::uint64_t, chunk_size> buffer;
  for (std::size_t first = 0; first < keys.size(); first += chunk_size) {
    const auto digests = std::span(buffer).first(std::min(chunk_size, keys.size() - first));
    hasher.digest(keys, first, digests);
    visit(Digests(digests), first);
  }
}

// Calls visit(digests, index of the first) for short runs of keys. Each run is hashed and prefetched one turn
// ahead, so the processor hashes while it waits for memory.
template <class Prefetch, class Visit>
void for_each_run(const Hasher& hasher, const Keys& keys, Prefetch prefetch, Visit visit) {
  constexpr std::size_t run = 32;
  std::array<std::array<std::uint64_t, run>, 2> buffers;
  Digests waiting;
  for (std::size_t first = 0; first < keys.size(); first += run) {
    const auto digests = std::span(buffers[first / run % 2]).first(std::min(run, keys.size() - first));
    hasher.digest(keys, first, digests);
    for (const std::uint64_t digest : digests) prefetch(digest);
    if (!waiting.empty()) visit(waiting, first - run);
    waiting = digests;
  }
  if (!waiting.empty()) visit(waiting, keys.size() - waiting.size());
}

// Calls visit(digest) for each key in turn.
template <class Prefetch, class Visit>
void for_each_key(const Hasher& hasher, const Keys& keys, Prefetch prefetch, Visit visit) {
  for_each_run(hasher, keys, prefetch, [&](Digests digests, std::size_t /*first*/) {
    for (const std::uint64_t digest : digests) visit(digest);
  });
}

// Stores answer(digest) for each key in turn.
template <class Result, class Prefetch, class Answer>
void answer_each(const Hasher& hasher, const Keys& keys, std::span<Result> results, Prefetch prefetch,
                 Answer answer) {
  require_results(keys, results.size());
  for_each_run(hasher, keys, prefetch, [&](Digests digests, std::size_t first) {
    for (const std::uint64_t digest : digests) results[first++] = static_cast<Result>(answer(digest));
  });
}

// The usual `prefetch` argument.
template <class Tables>
auto prefetcher(const Tables& tables) {
  return [&tables](std::uint64_t digest) { tables.prefetch(digest); };
}

}  // namespace filterlib::detail
