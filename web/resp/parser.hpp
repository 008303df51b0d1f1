// Splits what a Redis client sends into commands: arrays of bulk strings, or inline lines with quoting.
// The input may arrive cut anywhere, and takes time linear in its length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace forager::resp {

using Words = std::span<const std::string_view>;

class Parser {
 public:
  // Room for `bytes` more input, of which received() then says how much was filled.
  std::span<char> room(std::size_t bytes);
  void received(std::size_t bytes) { size_ += bytes; }

  // Finds up to `max_commands` whole commands, each of at most `max_bytes`. Stops for good at an error.
  void parse(std::size_t max_commands, std::size_t max_bytes);
  std::size_t commands() const { return ends_.size(); }
  // The input held, and whether it ends in the middle of a command.
  std::size_t size() const { return size_; }
  bool mid_command() const { return begin_ != size_ && error_.empty(); }
  // Replaces `words` with a command's, which last until room() or consume().
  void get(std::size_t command, std::vector<std::string_view>& words) const;
  // Drops the commands found so far.
  void consume();

  // What is wrong with the input after the last whole command, if anything is.
  const std::string& error() const { return error_; }
  // Whether it is an HTTP request, which a web page can make a browser send here.
  bool met_http() const { return met_http_; }

  std::size_t memory_bytes() const { return buffer_.capacity() + words_.capacity() * sizeof(Extent); }
  // Gives back the memory that is not in use.
  void trim();

 private:
  struct Extent {
    std::uint32_t offset;
    std::uint32_t size;
  };

  // Each returns false if it needs more input or met an error.
  bool parse_array(std::size_t max_bytes);
  bool parse_inline();
  bool parse_length(char marker, std::int64_t& length);
  bool unquote(std::size_t& at, std::size_t end);
  bool fail(std::string error);

  std::vector<char> buffer_;
  std::size_t size_ = 0;
  std::size_t begin_ = 0;  // Of the command being parsed.
  std::size_t position_ = 0;
  std::int64_t words_left_ = 0;
  std::vector<Extent> words_;
  std::vector<std::uint32_t> ends_;  // For each command, the index in words_ past its last.
  std::string error_;
  bool met_http_ = false;
};

}  // namespace forager::resp
