// The inner loops of a blocked filter, once for each instruction set. All set the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <filterlib/detail/block_table.hpp>

namespace filterlib::detail {

// BlockTable describes the calls.
struct BlockKernels {
  using Digests = std::span<const std::uint64_t>;

  std::string_view name;
  bool (*test_one)(const std::uint32_t* words, BlockShape shape, std::uint64_t digest);
  void (*set_one)(std::uint32_t* words, BlockShape shape, std::uint64_t digest);
  void (*test)(const std::uint32_t* words, BlockShape shape, Digests digests, std::uint8_t* found,
               Fetched fetched);
  void (*set)(std::uint32_t* words, BlockShape shape, Digests digests, Fetched fetched);
  std::size_t (*test_and_set)(std::uint32_t* words, BlockShape shape, Digests digests, std::uint8_t* found,
                              std::uint64_t& room);
};

// Those that this processor can run, fastest first.
std::span<const BlockKernels> supported_kernels();

}  // namespace filterlib::detail
