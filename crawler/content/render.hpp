// Writes out a tree: headings, paragraphs, lists, quotations, tables, code, links and images.
#pragma once

#include <string>

#include "crawler/content/extract.hpp"
#include "crawler/content/tree.hpp"

namespace forager::content {

std::string render(const Node& root, const Url& base, Encoding encoding, Style style);

}  // namespace forager::content
