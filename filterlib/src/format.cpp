#include "format.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <new>
#include <string>
#include <utility>
#include <vector>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
#include <zstd.h>

namespace filterlib::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "tables are stored as they are in memory");

using Word = std::array<char, 8>;

constexpr std::uint64_t version = 1;
constexpr std::uint64_t keyed_flag = 1;
constexpr std::uint64_t compressed_flag = 2;

// A piece is still in the cache when it is summed.
constexpr std::size_t piece_bytes = 256 << 10;
// At best zstd spends 4 bytes on a block of 128 KiB.
constexpr std::uint64_t best_compression = 32768;

[[noreturn]] void truncated() {
  throw FormatError("the filter is truncated");
}

Hasher hasher_for(bool keyed, std::uint64_t id, const std::optional<Secret>& secret) {
  if (!keyed && secret) throw FormatError("a secret was given, but the filter is not keyed");
  if (!keyed) return Hasher(id);
  if (!secret) throw FormatError("the filter is keyed, and no secret was given");
  Hasher hasher(*secret);
  if (hasher.id() != id) throw FormatError("the secret is not the one that the filter was built with");
  return hasher;
}

}  // namespace

class Checksum {
 public:
  Checksum() { XXH3_64bits_reset(&state_); }
  void add(std::span<const char> bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  std::uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

class Writer::Packer {
 public:
  Packer() {
    if (!context_) throw std::bad_alloc();
  }

  void pack(std::string_view bytes, ZSTD_EndDirective mode, const Sink& sink) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    std::size_t pending = 0;
    do {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      pending = ZSTD_compressStream2(context_.get(), &out, &in, mode);
      if (ZSTD_isError(pending)) throw Error(std::string("cannot compress: ") + ZSTD_getErrorName(pending));
      sink({buffer_.data(), out.pos});
    } while (in.pos < in.size || (mode == ZSTD_e_end && pending != 0));
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::vector<char> buffer_ = std::vector<char>(ZSTD_CStreamOutSize());
};

Writer::Writer(Sink sink) : sink_(std::move(sink)), checksum_(std::make_unique<Checksum>()) {}

void Writer::save(const Filter& filter, Sink sink, SaveOptions options) {
  Writer out(std::move(sink));
  out.put({magic.data(), magic.size()});
  out.number(version);
  out.number(static_cast<std::uint64_t>(filter.kind()));
  out.number((filter.hasher().keyed() ? keyed_flag : 0) | (options.compress ? compressed_flag : 0));
  out.number(filter.hasher().id());
  out.put_checksum();
  if (options.compress) out.packer_ = std::make_unique<Packer>();
  filter.write(out);
  out.put_checksum();
  if (out.packer_) out.packer_->pack({}, ZSTD_e_end, out.sink_);
}

void Writer::number(std::uint64_t value) {
  const auto word = std::bit_cast<Word>(value);
  put({word.data(), word.size()});
}

void Writer::real(double value) {
  number(std::bit_cast<std::uint64_t>(value));
}

void Writer::table(const Table& table) {
  put_checksum();
  const std::string_view bytes(table.as<char>().data(), table.size());
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) put(bytes.substr(at, piece_bytes));
}

void Writer::put(std::string_view bytes) {
  checksum_->add(bytes);
  if (packer_) {
    packer_->pack(bytes, ZSTD_e_continue, sink_);
  } else {
    sink_(bytes);
  }
}

void Writer::put_checksum() {
  number(checksum_->value());
}

// Reads no more than zstd asks for, so it never takes bytes that follow the frame.
class Reader::Unpacker {
 public:
  Unpacker() {
    if (!context_) throw std::bad_alloc();
  }

  void unpack(std::span<char> into, const Source& source) {
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    while (out.pos < out.size) {
      expect(wanted_ != 0);
      step(out, source);
    }
  }

  void finish(const Source& source) {
    char surplus = 0;
    ZSTD_outBuffer out{&surplus, 1, 0};
    while (wanted_ != 0 && out.pos == 0) step(out, source);
    expect(out.pos == 0);
  }

 private:
  void step(ZSTD_outBuffer& out, const Source& source) {
    if (starved_) {
      in_ = {buffer_.data(), source(std::span(buffer_).first(std::min(wanted_, buffer_.size()))), 0};
      if (in_.size == 0) truncated();
    }
    wanted_ = ZSTD_decompressStream(context_.get(), &out, &in_);
    expect(!ZSTD_isError(wanted_));
    starved_ = in_.pos == in_.size && out.pos < out.size;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<char> buffer_ = std::vector<char>(ZSTD_DStreamInSize());
  ZSTD_inBuffer in_{};
  std::size_t wanted_ = 1;
  bool starved_ = true;
};

Reader::Reader(Source source, std::uint64_t size, const LoadOptions& options)
    : source_(std::move(source)),
      checksum_(std::make_unique<Checksum>()),
      possible_bytes_(size),
      allowed_bytes_(options.max_bytes) {
  Word start{};
  if (source_(start) != start.size() || start != magic) throw FormatError("this is not a filter file");
  checksum_->add(start);
  const std::uint64_t found_version = number();
  const std::uint64_t kind = number();
  const std::uint64_t flags = number();
  const std::uint64_t id = number();
  verify_checksum();
  if (found_version != version) {
    throw FormatError("the filter has format version " + std::to_string(found_version) +
                      ", which needs a newer release");
  }
  expect(kind >= 1 && kind <= static_cast<std::uint64_t>(Kind::fuse) &&
         flags <= (keyed_flag | compressed_flag));
  kind_ = static_cast<Kind>(kind);
  hasher_ = hasher_for((flags & keyed_flag) != 0, id, options.secret);
  if ((flags & compressed_flag) != 0) {
    unpacker_ = std::make_unique<Unpacker>();
    possible_bytes_ = std::min(size, unlimited / best_compression) * best_compression;
  }
}

Reader::~Reader() = default;

std::uint64_t Reader::number(std::uint64_t least, std::uint64_t most) {
  Word word{};
  get(word);
  const auto value = std::bit_cast<std::uint64_t>(word);
  expect(value >= least && value <= most);
  return value;
}

double Reader::real() {
  return std::bit_cast<double>(number());
}

Table Reader::table(std::uint64_t bytes) {
  verify_checksum();
  if (bytes > possible_bytes_) truncated();
  possible_bytes_ -= bytes;
  charge(bytes);
  Table table(bytes);
  // Pieces of zeros are skipped, so pages that were never written do not become resident by being loaded.
  std::vector<char> buffer(std::min<std::uint64_t>(bytes, piece_bytes));
  const std::vector<char> zeros(buffer.size());
  for (std::uint64_t at = 0; at < bytes; at += buffer.size()) {
    buffer.resize(std::min<std::uint64_t>(buffer.size(), bytes - at));
    get(buffer);
    if (!std::equal(buffer.begin(), buffer.end(), zeros.begin()))
      std::ranges::copy(buffer, &table.as<char>()[at]);
  }
  return table;
}

void Reader::charge(std::uint64_t bytes) {
  charged_bytes_ += bytes;
  if (charged_bytes_ > allowed_bytes_)
    throw FullError("the filter is larger than the limit of " + std::to_string(allowed_bytes_) + " bytes");
}

void Reader::expect(bool consistent) {
  if (!consistent) throw FormatError("the filter is damaged");
}

void Reader::finish() {
  verify_checksum();
  if (unpacker_) unpacker_->finish(source_);
}

void Reader::get(std::span<char> into) {
  if (unpacker_) {
    unpacker_->unpack(into, source_);
  } else if (source_(into) != into.size()) {
    truncated();
  }
  checksum_->add(into);
}

void Reader::verify_checksum() {
  const std::uint64_t expected = checksum_->value();
  if (number() != expected) throw FormatError("the filter is damaged: its checksum does not match");
}

}  // namespace filterlib::detail
