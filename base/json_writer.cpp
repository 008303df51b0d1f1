#include "base/json_writer.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <unicode/utf8.h>

namespace forager {
namespace {

bool is_plain(char c) {
  return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

// Appends the first character of `text`, which is not plain, and returns the bytes that it took.
std::size_t append_special(std::string& out, std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t size = 0;
  UChar32 code = 0;
  U8_NEXT(bytes, size, text.size(), code);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
  if (code < 0) {
    out += "\uFFFD";
  } else if (code == '"' || code == '\\') {
    out += {'\\', text.front()};
  } else if (code == '\n' || code == '\t') {
    out += code == '\n' ? "\\n" : "\\t";
  } else if (code < 0xA0 || code == 0x2028 || code == 0x2029) {
    // Some readers of JSON Lines break lines at the last two.
    out += fmt::format("\\u{:04x}", code);
  } else {
    out += text.substr(0, size);
  }
  return size;
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  *out_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  literal("\"");
  while (!text.empty()) {
    const std::string_view plain(text.begin(),
                                 std::ranges::find_if_not(text, [](char c) { return is_plain(c); }));
    *out_ += plain;
    text.remove_prefix(plain.size());
    if (!text.empty()) text.remove_prefix(append_special(*out_, text));
  }
  *out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? literal(fmt::format("{}", number)) : null();
}

}  // namespace forager
