// A fuzz target for each parser. The test program replays each target's samples; scripts/fuzz gives the same
// targets to libFuzzer, with the words in dictionaries/.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace forager::fuzz {

struct Target {
  std::string_view name;
  // Takes any bytes. Throws if the parser breaks a promise, which includes throwing what it should not.
  void (*check)(std::string_view input);
  // Small inputs to start from.
  std::vector<std::string> (*samples)();
};

std::vector<Target> text_targets();
std::vector<Target> file_targets();
std::vector<Target> protocol_targets();

inline std::vector<Target> targets() {
  std::vector<Target> all;
  for (const auto& some : {text_targets(), file_targets(), protocol_targets()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

// Removes the first byte, by which a target chooses among its options.
inline unsigned take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

// With a byte order mark and CRLF. Nothing if `text` may have either already.
inline std::optional<std::string> as_saved_on_windows(std::string_view text) {
  if (text.empty() || static_cast<unsigned char>(text.front()) >= 0xEF) return std::nullopt;
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : text) {
    if (c == '\r') return std::nullopt;
    if (c == '\n') saved += '\r';
    saved += c;
  }
  return saved;
}

}  // namespace forager::fuzz
