// Makes text from the web or a user's file safe to show on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace forager {

// `text` as valid UTF-8: U+FFFD replaces ill-formed bytes and C0 and C1 controls, line breaks included.
std::string printable(std::string_view text);

}  // namespace forager
