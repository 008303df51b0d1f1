#include "base/printable.hpp"

namespace forager {

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool c1 = byte == 0xC2 && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80;
    if (c1) ++i;
    if (c1 || byte < 0x20 || byte == 0x7F) {
      result += "\uFFFD";
    } else {
      result += text[i];
    }
  }
  return result;
}

}  // namespace forager
