#include "crawler/frontier/traps.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/ascii.hpp"

namespace forager::traps {
namespace {

// Steps with no new text. A calendar is given up after more than a year of days.
constexpr std::uint16_t longest_chain = 400;
// Steps to a longer URL that gave the very same body: a catch-all page with a relative link.
constexpr std::uint16_t longest_mirror = 3;
// Steps to a longer URL, with no new text or with any.
constexpr std::uint16_t longest_idle_growth = 24;
constexpr std::uint16_t longest_growth = 100;
// Path segments that repeat an earlier one, and the steps of growth that show they are piling up.
constexpr std::size_t most_repeats = 8;
constexpr std::uint16_t least_repeating_growth = 3;

std::uint16_t one_more(std::uint16_t count) {
  return std::min<std::uint16_t>(count, std::numeric_limits<std::uint16_t>::max() - 1) + 1;
}

// Numbers are left out: ids and dates split into segments repeat by nature.
std::size_t repeated_segments(std::string_view path) {
  if (static_cast<std::size_t>(std::ranges::count(path, '/')) <= most_repeats) return 0;
  std::unordered_set<std::string_view> seen;
  std::size_t repeats = 0;
  while (!path.empty()) {
    const std::string_view segment = ascii::take_until(path, '/');
    if (segment.empty() || !std::ranges::all_of(segment, ascii::is_digit))
      repeats += !seen.insert(segment).second;
  }
  return repeats;
}

}  // namespace

Trail extend(const Step& parent, const Step& page, std::optional<std::uint64_t> text) {
  Trail trail{.texts = parent.trail.texts};
  if (page.url_size > parent.url_size) {
    trail.growth = one_more(parent.trail.growth);
    if (page.body == parent.body) trail.mirrored = one_more(parent.trail.mirrored);
  }
  if (text) {
    // Four are remembered, because a calendar passes through its day, week, month and year views.
    const auto mark = static_cast<std::uint16_t>(*text | 1U);
    bool known = false;
    for (unsigned shift = 0; shift < 64; shift += 16)
      known |= static_cast<std::uint16_t>(trail.texts >> shift) == mark;
    if (known) {
      trail.same = one_more(parent.trail.same);
    } else {
      trail.texts = trail.texts << 16U | mark;
    }
  }
  return trail;
}

Skip judge(const Step& page, const Url& link) {
  const Trail& trail = page.trail;
  if (trail.same >= longest_chain) return Skip::trap_endless_chain;
  if (link.href().size() <= page.url_size) return Skip::none;
  if (trail.growth >= least_repeating_growth && repeated_segments(link.path()) > most_repeats) {
    return Skip::trap_repeating_path;
  }
  if (trail.mirrored >= longest_mirror)
    return link.has_query() ? Skip::trap_growing_url : Skip::trap_repeating_path;
  if (trail.growth >= longest_growth || std::min(trail.growth, trail.same) >= longest_idle_growth) {
    return Skip::trap_growing_url;
  }
  return Skip::none;
}

}  // namespace forager::traps
