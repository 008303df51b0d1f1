// Tells endless, generated URL spaces from real ones, by the trail of pages that led to a link.
//
// A link is judged by the page it is on. Each rule needs an unbroken run of steps, so one page that brings
// something new starts the count again.
#pragma once

#include <cstddef>
#include <cstdint>

#include "crawler/url/url.hpp"
#include "storage/crawl/records.hpp"

namespace forager::traps {

// Shallower pages cannot be far along a chain, so their text need not be summarised.
inline constexpr std::uint32_t min_chain_depth = 8;

struct Step {
  std::size_t url_size = 0;
  Digest body{};
  Trail trail;
};

// The trail of `page`, which `parent` links to. `text` is the page's template hash, if it is deep enough.
Trail extend(const Step& parent, const Step& page, std::optional<std::uint64_t> text);

// Skip::none, or the trap that `link` on `page` leads into.
Skip judge(const Step& page, const Url& link);

}  // namespace forager::traps
