#include "web/resp/reply.hpp"

#include <array>

#include <fmt/format.h>

namespace forager::resp {

void Reply::bulk(std::string_view bytes) {
  number('$', std::ssize(bytes));
  text_.append(bytes).append("\r\n");
}

void Reply::flag(bool value) {
  constexpr std::array<std::string_view, 4> spellings{":0\r\n", ":1\r\n", "#f\r\n", "#t\r\n"};
  text_ += spellings[(resp3_ ? 2 : 0) + (value ? 1 : 0)];
}

void Reply::line(char marker, std::string_view text) {
  text_ += marker;
  for (const char c : text) text_ += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  text_ += "\r\n";
}

void Reply::number(char marker, std::int64_t value) {
  const fmt::format_int digits(value);
  text_ += marker;
  text_.append(digits.data(), digits.size()).append("\r\n");
}

}  // namespace forager::resp
