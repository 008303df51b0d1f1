// Builds gzip members, one per WARC record, back to back in a buffer that is reused.
//
// Each part of a record becomes its own run of deflate blocks, coded in the way that suits it, so a body
// is compressed where it lies, without a copy. Not thread-safe.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <isa-l/igzip_lib.h>

namespace forager::warc {

class MemberBuilder {
 public:
  MemberBuilder();
  ~MemberBuilder();

  // Adds a member holding `head`, `body` and the two line breaks that end a record.
  void add_record(std::string_view head, std::string_view body = {});

  std::string_view bytes() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  class Codes;

  void add_part(std::string_view part);
  bool add_deflated(std::string_view part, bool mostly_ascii);
  void add_stored(std::string_view part, bool last);
  void put(std::string_view bytes);
  void put_little_endian(std::uint64_t value, int bytes);

  std::unique_ptr<isal_zstream> stream_;
  std::array<std::unique_ptr<Codes>, 2> codes_;  // By whether the text is mostly ASCII.
  std::vector<std::uint8_t> scratch_;
  std::string buffer_;
  std::size_t size_ = 0;
  std::uint32_t crc_ = 0;
};

}  // namespace forager::warc
