// The values that name a WARC record and its place, and how each is spelled in a file.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace forager::warc {

// A random UUID.
using RecordId = std::array<std::uint8_t, 16>;

// SHA-256 of a body without chunk framing, but still content-encoded. A digest decides that a body need
// not be stored again, so it must resist collisions, which SHA-1 does not.
using Digest = std::array<std::uint8_t, 32>;

// Where one record's gzip member lies. Files count from 1.
struct Location {
  std::uint32_t file = 0;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  bool operator==(const Location&) const = default;
};

// The end of the archive: its last file and that file's size. An empty archive ends at {0, 0}.
struct Position {
  std::uint32_t file = 0;
  std::uint64_t size = 0;

  auto operator<=>(const Position&) const = default;
};

// "forager-<crawl id in hex>-00001.warc.gz". The id is a random number that the crawl's store keeps. It
// tells a crawl's files from any others in the folder, and lets the files of many crawls share one.
std::string file_name(std::uint64_t crawl_id, std::uint32_t file);

// "<urn:uuid:...>"
void append_record_id(std::string& out, const RecordId& id);

// "sha256:<hex>"
void append_digest(std::string& out, const Digest& digest);

// The inverse. Throws Error for any other text.
Digest parse_digest(std::string_view text);

// The first value of the field `name` in a WARC or HTTP head; empty if there is none.
std::string_view field(std::string_view head, std::string_view name);

}  // namespace forager::warc
