// Redirects to URLs that are already known. Dedup would end them there, which loses the pages behind a cookie
// gate: a URL that sets a cookie and sends the visitor back.

#include <algorithm>

#include "crawler/engine/admission.hpp"

namespace forager {
namespace {

// A cookie may have expired since, but a thousand redirects to one login page must not fetch it each time.
constexpr Duration gate_period = std::chrono::minutes(1);
constexpr std::size_t most_remembered = 65'536;

bool is_gate(const Page& page) {
  return page.result == Result::redirected && page.set_cookie;
}

}  // namespace

// A redirect to a URL that has been fetched is followed in two cases: its chain has come back to one of its
// own hops, or it leads to a gate whose cookie has been lost.
bool Admission::follow_again(UrlRecord& record, std::string_view href, const Source& source) {
  const auto page = store_.page(record.id);
  if (!page || !page->due_at) {
    if (turned_away_.size() >= most_remembered) turned_away_.clear();
    if (record.skip == Skip::none) turned_away_.emplace(record.id, source.id);
    return true;
  }
  if (page->result != Result::redirected) return true;
  const bool lost_cookie = is_gate(*page) && page->fetched_at < std::max(start_, wall_now() - gate_period);
  if (page->chain != source.entry.chain && !lost_cookie) {
    if (is_gate(*page)) rescue(source.id, record.id, *page);
    return true;
  }
  if (source.entry.hops > settings_.fetch.max_redirects) return false;
  record.url = href;
  store_.update_url(record, record.skip);
  rejudge(record, source.entry);
  return true;
}

void Admission::note_answered(UrlId id, const Page& page) {
  if (is_gate(page)) last_gate_passed_ = wall_now();
  const auto [first, last] = turned_away_.equal_range(id);
  for (auto entry = first; entry != last && is_gate(page); ++entry) rescue(entry->second, id, page);
  turned_away_.erase(first, last);
}

// `source` met the gate beside another page. The gate may have sent us back to either, so both are asked.
void Admission::rescue(UrlId source, UrlId gate_id, const Page& gate) {
  if (ask_again(source) && gate.chain != gate_id) ask_again(gate.chain);
}

// Queues a page that redirected, if it was asked before the latest gate's cookie came. Each gets one such
// try.
bool Admission::ask_again(UrlId id) {
  if (!store_.owns(shard_of_url(id))) return false;
  const auto page = store_.page(id);
  if (!page || page->result != Result::redirected || page->fetched_at > last_gate_passed_) return false;
  if (asked_again_.size() >= most_remembered) asked_again_.clear();
  auto record = store_.url(id);
  if (!record || !asked_again_.insert(id).second) return false;
  // As a hop, it goes next and is no revisit.
  rejudge(*record, {.hops = 1});
  return true;
}

}  // namespace forager
