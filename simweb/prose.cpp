#include "simweb/prose.hpp"

#include <array>

namespace forager::simweb {
namespace {

constexpr auto adjectives = std::to_array<std::string_view>(
    {"wild",     "bitter", "golden", "early",  "late",     "hidden",   "coastal", "alpine",
     "dried",    "fresh",  "common", "rare",   "northern", "southern", "smoked",  "pickled",
     "tender",   "hardy",  "sweet",  "sour",   "creeping", "giant",    "dwarf",   "spotted",
     "woodland", "meadow", "winter", "spring", "summer",   "autumn",   "roasted", "native"});
constexpr auto nouns = std::to_array<std::string_view>(
    {"sorrel",   "nettles",  "garlic",  "chanterelles", "morels",    "hazelnuts", "brambles", "elderflower",
     "samphire", "rosehips", "sloes",   "bilberries",   "chestnuts", "fennel",    "mint",     "thyme",
     "juniper",  "acorns",   "walnuts", "damsons",      "seaweed",   "mussels",   "cockles",  "clover",
     "yarrow",   "burdock",  "chicory", "purslane",     "truffles",  "quinces",   "cress",    "marjoram"});
constexpr auto sections = std::to_array<std::string_view>(
    {"guides", "recipes", "journal", "places", "seasons", "species", "notes", "archive"});
constexpr auto common_words = std::to_array<std::string_view>(
    {"the",  "of",    "and",   "to",    "in",    "a",   "is",   "that", "for",  "it",    "as",
     "with", "was",   "on",    "be",    "by",    "at",  "this", "from", "or",   "are",   "not",
     "but",  "have",  "which", "they",  "one",   "you", "all",  "were", "when", "there", "can",
     "more", "if",    "will",  "each",  "about", "how", "up",   "out",  "then", "many",  "some",
     "so",   "these", "would", "other", "into",  "has", "time"});
constexpr auto syllables = std::to_array<std::string_view>(
    {"an",  "ber", "con", "de",  "el",   "for", "gra", "hol", "in",   "jun", "ka",
     "lo",  "men", "nor", "o",   "pre",  "qui", "ra",  "sta", "ter",  "un",  "ver",
     "wil", "ex",  "ly",  "ing", "tion", "ed",  "al",  "ous", "ment", "er"});

constexpr std::size_t vocabulary_bits = 12;
constexpr std::size_t stock_sentences = 32'768;
constexpr std::size_t paragraph_sentences = 4;

std::string_view pick(const auto& words, Dice& dice) {
  return words[dice.below(words.size())];
}

// Most frequent first.
std::vector<std::string> make_vocabulary(Dice& dice) {
  std::vector<std::string> words(common_words.begin(), common_words.end());
  words.insert(words.end(), adjectives.begin(), adjectives.end());
  words.insert(words.end(), nouns.begin(), nouns.end());
  while (words.size() < std::size_t{2} << vocabulary_bits) {
    std::string& word = words.emplace_back();
    for (auto count = 2 + dice.below(2); count > 0; --count) word += pick(syllables, dice);
  }
  return words;
}

// Zipf's law: each doubling of the rank is as likely as the one before.
std::size_t pick_rank(Dice& dice) {
  const std::size_t octave = std::size_t{2} << dice.below(vocabulary_bits);
  return octave - 2 + dice.below(octave);
}

}  // namespace

std::string_view adjective(Dice& dice) {
  return pick(adjectives, dice);
}

std::string_view noun(Dice& dice) {
  return pick(nouns, dice);
}

std::string_view section(Dice& dice) {
  return pick(sections, dice);
}

Prose::Prose(Dice dice) {
  const std::vector<std::string> words = make_vocabulary(dice);
  while (sentence_starts_.size() < stock_sentences + paragraph_sentences) {
    const std::size_t start = sentence_starts_.emplace_back(text_.size());
    for (auto count = 6 + dice.below(18); count > 1; --count) {
      text_ += words[pick_rank(dice)];
      text_ += dice.below(14) == 0 ? ", " : " ";
    }
    text_ += words[pick_rank(dice)];
    text_ += ". ";
    text_[start] = capital(text_[start]);
  }
}

std::string_view Prose::paragraph(Dice& dice) const {
  const std::size_t first = dice.below(stock_sentences);
  const std::size_t start = sentence_starts_[first];
  return std::string_view(text_).substr(start, sentence_starts_[first + paragraph_sentences] - start - 1);
}

}  // namespace forager::simweb
