// Passes over text and over tags that cannot matter, 64 bytes at a time and without a branch per tag.
// It is only a short cut: wherever it is unsure, it stops and leaves the tag to the tokenizer.
#pragma once

#include <string_view>

namespace forager::html {

// How far past its end skim() may write text.
inline constexpr std::size_t skim_slack_bytes = 8;

// Whether this processor can skim: it takes AVX2.
bool can_skim();

// `rest` starts in the tokenizer's data state, outside foreign content, and is left in that state, no
// further than the next comment or start tag of an element that holds a link, metadata or anything
// but ordinary markup. Requisites and end tags do not stop it.
//
// Unless `text` is null, the text passed over is written there, with a space for each tag that follows
// a byte above the space, and the new end is returned. text[-1] must be readable.
char* skim(std::string_view& rest, char* text);

}  // namespace forager::html
