// Writes replies in RESP2 or RESP3. After array() or map(), the next calls write its elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace forager::resp {

class Reply {
 public:
  bool resp3() const { return resp3_; }
  void set_resp3(bool resp3) { resp3_ = resp3; }

  void ok() { simple("OK"); }
  void simple(std::string_view text) { line('+', text); }
  // The text may quote a client's words: a line break in it cannot start another reply.
  void error(std::string_view text) { line('-', text); }
  void bulk(std::string_view bytes);
  void null() { text_ += resp3_ ? "_\r\n" : "$-1\r\n"; }
  // A boolean in RESP3, and 0 or 1 in RESP2.
  void flag(bool value);

  template <typename Number>
  void integer(Number value) {
    number(':', static_cast<std::int64_t>(value));
  }
  void array(std::size_t size) { number('*', static_cast<std::int64_t>(size)); }
  void map(std::size_t pairs) {
    number(resp3_ ? '%' : '*', static_cast<std::int64_t>(resp3_ ? pairs : 2 * pairs));
  }

  std::size_t size() const { return text_.size(); }
  std::string take() { return std::exchange(text_, {}); }

 private:
  void line(char marker, std::string_view text);
  void number(char marker, std::int64_t value);

  std::string text_;
  bool resp3_ = false;
};

}  // namespace forager::resp
