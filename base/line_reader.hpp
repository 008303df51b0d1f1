// Reads a text file or standard input line by line, in bounded memory.
//
// Input may be gzipped. A byte order mark is dropped, and after a UTF-16 one the lines come as UTF-8; other
// bytes pass unchanged. A line ends at LF, CRLF, a bare CR or the end of the input. A complete line is never
// held back while a slow pipe delivers the next. Unreadable or damaged input throws Error, after the lines
// before the damage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forager {

class ByteSource;

struct Line {
  std::string_view text;  // Without its line ending.
  std::uint64_t number;   // From 1.
  bool too_long;          // `text` is only the line's beginning; the rest is skipped.
};

class LineReader {
 public:
  static constexpr std::size_t default_max_line_bytes = std::size_t{1} << 20;

  // "-" is standard input.
  explicit LineReader(const std::string& path, std::size_t max_line_bytes = default_max_line_bytes);
  ~LineReader();

  // The next line, or nothing at the end. Its text stays valid until a call made while !buffered(), so a
  // caller can gather a batch without copying.
  std::optional<Line> next();

  // Whether next() can answer from memory, without a read.
  bool buffered() const { return stop_ != end_ || ended_; }

  // Whether next() may have to wait for another process: the moment to flush results.
  bool may_block() const { return !buffered() && !regular_file_; }

  // The path, or "standard input", for messages.
  const std::string& name() const { return name_; }

 private:
  void refill();
  void find_stop(std::size_t from);
  void pass_line_ending();

  std::string name_;
  std::size_t max_line_bytes_;
  std::unique_ptr<ByteSource> source_;
  bool regular_file_ = false;
  bool ended_ = false;
  bool after_cr_ = false;  // The buffer ended in CR, so an LF that comes next belongs to it.
  std::uint64_t number_ = 0;

  // Offsets, each end_ if there is none: the unread text begins at begin_ and its first line ends at stop_.
  // Remembering both kinds of ending keeps the search linear when the input has only one of them.
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t stop_ = 0;
  std::size_t next_lf_ = 0;
  std::size_t next_cr_ = 0;
  std::size_t end_ = 0;
};

}  // namespace forager
