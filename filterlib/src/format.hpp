// The file format. Numbers are 64-bit little-endian.
//
//   header  "FILTRLIB", version, kind, flags, the hasher's id, checksum
//   body    the filter's own numbers and tables, then a checksum; one zstd frame if compressed
//   table   checksum, then the bytes as they are in memory
//
// Each checksum is the XXH3 of everything before it, uncompressed. Because one precedes every table, a
// damaged size is caught before anything is allocated for it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <filterlib/detail/table.hpp>
#include <filterlib/filter.hpp>

namespace filterlib::detail {

inline constexpr std::array<char, 8> magic{'F', 'I', 'L', 'T', 'R', 'L', 'I', 'B'};

class Checksum;

class Writer {
 public:
  using Sink = std::function<void(std::string_view bytes)>;
  static void save(const Filter& filter, Sink sink, SaveOptions options);

  void number(std::uint64_t value);
  void real(double value);
  void table(const Table& table);

 private:
  class Packer;
  explicit Writer(Sink sink);
  void put(std::string_view bytes);
  void put_checksum();

  Sink sink_;
  std::unique_ptr<Checksum> checksum_;
  std::unique_ptr<Packer> packer_;
};

// Every call throws FormatError on bytes that a Writer cannot have made.
class Reader {
 public:
  // Fills the span, or as much of it as there is input for, and returns how much that was.
  using Source = std::function<std::size_t(std::span<char> into)>;
  // A bound on counts of blocks, buckets or bits under which sizes in bytes cannot overflow.
  static constexpr std::uint64_t max_size = 1ULL << 52U;

  // Reads the header. `size` is the length of the input, or `unlimited` if that is not known.
  Reader(Source source, std::uint64_t size, const LoadOptions& options);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  Kind kind() const { return kind_; }
  const Hasher& hasher() const { return hasher_; }

  std::uint64_t number(std::uint64_t least = 0, std::uint64_t most = unlimited);
  double real();
  Table table(std::uint64_t bytes);
  // Counts memory outside tables toward the limit.
  void charge(std::uint64_t bytes);
  static void expect(bool consistent);
  void finish();

 private:
  class Unpacker;
  void get(std::span<char> into);
  void verify_checksum();

  Source source_;
  std::unique_ptr<Checksum> checksum_;
  std::unique_ptr<Unpacker> unpacker_;
  std::uint64_t possible_bytes_;  // The most that the input can hold.
  std::uint64_t allowed_bytes_;
  std::uint64_t charged_bytes_ = 0;
  Kind kind_{};
  Hasher hasher_;
};

}  // namespace filterlib::detail
