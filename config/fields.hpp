// The declarations as a tree that can be walked at run time, with every value read and written as text.
// Private to config/. A field refers to the Settings that it was made from.
#pragma once

#include <functional>
#include <stdexcept>

#include "config/declare.hpp"

namespace forager {
struct Settings;
}

namespace forager::config {

// Says what is wrong with a value; the loader adds where it stands.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Shape : std::uint8_t { scalar, list, map, section, records };

struct Field {
  std::string_view name;
  std::string key;  // The dotted path from the root.
  About about;
  Shape shape = Shape::scalar;
  std::string type;  // "duration"

  // Sets a scalar or adds to a list. Throws BadValue.
  std::function<void(std::string_view)> assign;
  // A scalar's one value, or a list's items.
  std::function<TextList()> values;
  // Empties a list, a map or a list of records.
  std::function<void()> clear;
  TextMap* map = nullptr;
  // A section's settings.
  std::vector<Field> children;
  // The records as sections. One from add_record is valid until the next is added.
  std::function<std::vector<Field>()> records;
  std::function<Field()> add_record;
};

// The root section.
Field fields_of(Settings& settings);

// Every field below `section` that is not itself a section.
std::vector<const Field*> leaves(const Field& section);

// Throws BadValue if `text` fails the declaration's check.
void check_text(std::string_view text, const About& about);

}  // namespace forager::config
