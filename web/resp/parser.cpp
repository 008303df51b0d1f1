#include "web/resp/parser.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/ascii.hpp"

namespace forager::resp {
namespace {

constexpr std::size_t max_inline_bytes = std::size_t{64} << 10U;
// A marker, a sign, 19 digits and CRLF.
constexpr std::size_t max_length_bytes = 23;

// Reads the escape at the front of `text`, which has at least two bytes, and returns its length.
std::size_t unescape(std::string_view text, char& result) {
  unsigned char byte = 0;
  if (text[1] == 'x' && text.size() >= 4 &&
      std::from_chars(&text[2], &text[2] + 2, byte, 16).ptr == &text[2] + 2) {
    result = static_cast<char>(byte);
    return 4;
  }
  const std::size_t named = std::string_view("nrtba").find(text[1]);
  result = named == std::string_view::npos ? text[1] : std::string_view("\n\r\t\b\a")[named];
  return 2;
}

bool is_http(std::string_view line) {
  const std::string_view first = ascii::take_until(line, ' ');
  ascii::take_until(line, ' ');
  return ascii::iequals(first, "POST") || ascii::iequals(first, "Host:") || line.starts_with("HTTP/");
}

}  // namespace

std::span<char> Parser::room(std::size_t bytes) {
  if (buffer_.size() < size_ + bytes) buffer_.resize(size_ + bytes);
  return {buffer_.data() + size_, bytes};
}

void Parser::parse(std::size_t max_commands, std::size_t max_bytes) {
  while (error_.empty() && ends_.size() < max_commands && position_ < size_) {
    if (!(buffer_[begin_] == '*' ? parse_array(max_bytes) : parse_inline())) return;
    // Blank lines and empty arrays get no reply.
    if (words_.size() > (ends_.empty() ? 0 : ends_.back()))
      ends_.push_back(static_cast<std::uint32_t>(words_.size()));
    begin_ = position_;
  }
}

void Parser::get(std::size_t command, std::vector<std::string_view>& words) const {
  words.clear();
  for (std::size_t i = command == 0 ? 0 : ends_[command - 1]; i < ends_[command]; ++i) {
    words.emplace_back(buffer_.data() + words_[i].offset, words_[i].size);
  }
}

void Parser::consume() {
  if (begin_ == 0) return;
  std::copy(buffer_.data() + begin_, buffer_.data() + size_, buffer_.data());
  size_ -= begin_;
  // A command that has partly arrived is parsed again, once.
  begin_ = position_ = 0;
  words_.clear();
  ends_.clear();
}

void Parser::trim() {
  buffer_.resize(size_);
  buffer_.shrink_to_fit();
  words_.shrink_to_fit();
  ends_.shrink_to_fit();
}

bool Parser::fail(std::string error) {
  error_ = std::move(error);
  return false;
}

bool Parser::parse_length(char marker, std::int64_t& length) {
  const char* first = buffer_.data() + position_;
  const std::size_t available = std::min(size_ - position_, max_length_bytes);
  if (available == 0) return false;
  if (*first != marker) return fail(fmt::format("expected '{}', got '{}'", marker, *first));
  const auto [stop, problem] = std::from_chars(first + 1, first + available, length);
  const std::string_view rest(stop, first + available);
  if (problem == std::errc() && rest.starts_with("\r\n") && (length >= 0 || marker == '*')) {
    position_ += static_cast<std::size_t>(stop - first) + 2;
    return true;
  }
  if (available < max_length_bytes && rest.find('\n') == std::string_view::npos) return false;
  return fail(marker == '*' ? "invalid multibulk length" : "invalid bulk length");
}

bool Parser::parse_array(std::size_t max_bytes) {
  if (position_ == begin_ && !parse_length('*', words_left_)) return false;
  for (; words_left_ > 0; --words_left_) {
    const std::size_t start = position_;
    std::int64_t length = 0;
    if (!parse_length('$', length)) return false;
    const std::size_t end = position_ + static_cast<std::size_t>(length);
    if (end - begin_ > max_bytes) return fail(fmt::format("a command is at most {} bytes", max_bytes));
    if (end + 2 > size_) {
      position_ = start;
      return false;
    }
    if (buffer_[end] != '\r' || buffer_[end + 1] != '\n') return fail("invalid bulk length");
    words_.push_back({static_cast<std::uint32_t>(position_), static_cast<std::uint32_t>(length)});
    position_ = end + 2;
  }
  return true;
}

bool Parser::parse_inline() {
  const std::string_view input(buffer_.data(), std::min(size_, begin_ + max_inline_bytes));
  const std::size_t end = input.find('\n', position_);
  if (end == std::string_view::npos) {
    position_ = input.size();
    return input.size() - begin_ == max_inline_bytes && fail("too big inline request");
  }
  met_http_ = is_http(input.substr(begin_, end - begin_));
  if (met_http_) return fail("this is not an HTTP server");
  for (std::size_t at = begin_; at < end;) {
    if (ascii::is_space(buffer_[at])) {
      ++at;
    } else if (!unquote(at, end)) {
      return fail("unbalanced quotes in request");
    }
  }
  position_ = end + 1;
  return true;
}

// Reads one word, and writes it back over itself without its quotes and escapes.
bool Parser::unquote(std::size_t& at, std::size_t end) {
  const std::size_t first = at;
  std::size_t out = at;
  const char quote = buffer_[at] == '"' || buffer_[at] == '\'' ? buffer_[at++] : '\0';
  while (at < end && (quote ? buffer_[at] != quote : !ascii::is_space(buffer_[at]))) {
    char byte = buffer_[at];
    const bool escape = quote && byte == '\\' && at + 1 < end && (quote == '"' || buffer_[at + 1] == '\'');
    at += escape ? unescape({&buffer_[at], end - at}, byte) : 1;
    buffer_[out++] = byte;
  }
  if (quote && (at == end || !ascii::is_space(buffer_[at + 1]))) return false;
  if (quote) ++at;
  words_.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(out - first)});
  return true;
}

}  // namespace forager::resp
