#include "storage/warc/format.hpp"

#include <charconv>
#include <span>

#include <fmt/core.h>

#include "base/ascii.hpp"
#include "base/error.hpp"

namespace forager::warc {
namespace {

constexpr std::string_view digest_label = "sha256:";

void append_hex(std::string& out, std::span<const std::uint8_t> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::size_t at = out.size();
  out.resize(at + 2 * bytes.size());
  for (const std::uint8_t byte : bytes) {
    out[at++] = digits[byte >> 4U];
    out[at++] = digits[byte & 15U];
  }
}

}  // namespace

std::string file_name(std::uint64_t crawl_id, std::uint32_t file) {
  return fmt::format("forager-{:016x}-{:05}.warc.gz", crawl_id, file);
}

void append_record_id(std::string& out, const RecordId& id) {
  out += "<urn:uuid:";
  std::span<const std::uint8_t> rest(id);
  for (const std::size_t group : {4U, 2U, 2U, 2U, 6U}) {
    append_hex(out, rest.first(group));
    rest = rest.subspan(group);
    out += rest.empty() ? '>' : '-';
  }
}

void append_digest(std::string& out, const Digest& digest) {
  out += digest_label;
  append_hex(out, digest);
}

Digest parse_digest(std::string_view text) {
  Digest digest{};
  bool valid = text.starts_with(digest_label) && text.size() == digest_label.size() + 2 * digest.size();
  for (std::size_t i = 0; valid && i < digest.size(); ++i) {
    const char* pair = &text[digest_label.size() + 2 * i];
    valid = std::from_chars(pair, pair + 2, digest[i], 16).ptr == pair + 2;
  }
  if (!valid) throw Error(fmt::format("\"{}\" is not a SHA-256 digest", text));
  return digest;
}

std::string_view field(std::string_view head, std::string_view name) {
  while (!head.empty()) {
    std::string_view line = ascii::take_until(head, '\n');
    if (ascii::iequals(ascii::take_until(line, ':'), name)) return ascii::trim(line);
  }
  return {};
}

}  // namespace forager::warc
