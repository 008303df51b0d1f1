// Appends compact JSON to a string, and places the commas. The output is valid UTF-8 whatever the input:
// ill-formed bytes become U+FFFD, and a number that is not finite becomes null. Control characters, C1
// included, are escaped, so it is safe to show on a terminal.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace forager {

class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(&out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return literal("null"); }
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(bool truth) { return literal(truth ? "true" : "false"); }
  JsonWriter& value(double number);
  JsonWriter& value(WallTime time) { return value(to_iso8601(time)); }
  JsonWriter& value(std::integral auto number) { return literal(std::to_string(number)); }
  template <typename T>
  JsonWriter& value(const std::optional<T>& maybe) {
    return maybe ? value(*maybe) : null();
  }

  template <typename T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }
  // null for empty text.
  JsonWriter& field_or_null(std::string_view name, std::string_view text) {
    return text.empty() ? key(name).null() : field(name, text);
  }

 private:
  JsonWriter& literal(std::string_view text) {
    if (after_value_) *out_ += ',';
    *out_ += text;
    after_value_ = true;
    return *this;
  }
  JsonWriter& open(char bracket) {
    literal({&bracket, 1});
    after_value_ = false;
    return *this;
  }
  JsonWriter& close(char bracket) {
    *out_ += bracket;
    after_value_ = true;
    return *this;
  }

  std::string* out_;
  bool after_value_ = false;
};

}  // namespace forager
