// The settings, written out for people.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace forager {
struct Settings;
}

namespace forager::config {

// Commented YAML that loads back to the same values, except for secrets, which are left out.
std::string to_yaml(Settings settings);

// The Markdown tables of docs/settings.md.
std::string reference();

// `text` broken at spaces into lines of at most `width` columns, each of which starts with `prefix`.
std::string wrap(std::string_view text, std::string_view prefix, std::size_t width);

}  // namespace forager::config
