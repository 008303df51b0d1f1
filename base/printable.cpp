#include "base/printable.hpp"

#include <cstdint>

#include <unicode/utf8.h>

namespace forager {

std::string printable(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::string result;
  result.reserve(text.size());
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t start = end;
    UChar32 code = 0;                        // Negative for ill-formed bytes.
    U8_NEXT(bytes, end, text.size(), code);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
    result += code < 0x20 || (code >= 0x7F && code < 0xA0) ? "\uFFFD" : text.substr(start, end - start);
  }
  return result;
}

}  // namespace forager
