// Made-up text with the word frequencies of real prose, so that it compresses and hashes as prose does.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simweb/dice.hpp"

namespace forager::simweb {

// Each is one lower-case word.
std::string_view adjective(Dice& dice);
std::string_view noun(Dice& dice);
std::string_view section(Dice& dice);

constexpr char capital(char letter) {
  return static_cast<char>(letter - ('a' - 'A'));
}

class Prose {
 public:
  explicit Prose(Dice dice);

  // A few sentences, drawn from a stock that is large enough for two pages seldom to share any.
  std::string_view paragraph(Dice& dice) const;

 private:
  std::string text_;
  std::vector<std::size_t> sentence_starts_;
};

}  // namespace forager::simweb
