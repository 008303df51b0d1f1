// Makes text from the web or a user's file safe to show on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace forager {

// `text` with each C0 or C1 control character, line breaks included, replaced by U+FFFD.
std::string printable(std::string_view text);

}  // namespace forager
