// Decides what becomes of each URL that the crawl hears of: a place in the queue, or a named skip.
//
// A ruling is not final. A later link can bring a shorter path or a stronger claim, a seed's redirect can
// widen the scope, and the next run can have other settings. For the store thread.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "config/settings.hpp"
#include "crawler/engine/feeder.hpp"
#include "crawler/engine/outcome.hpp"
#include "crawler/engine/parcel.hpp"
#include "crawler/engine/url_keys.hpp"
#include "crawler/frontier/rules.hpp"
#include "crawler/frontier/traps.hpp"
#include "crawler/revisit/schedule.hpp"
#include "storage/crawl/crawl_store.hpp"

namespace forager {

class Admission {
 public:
  // Which skips a review should look at again.
  enum Grounds : std::uint8_t {
    scope_or_settings = 1,
    permissions = 2,   // robots.txt and private addresses
    availability = 4,  // hosts that were set aside, and a robots.txt that has expired
  };

  // `relay` takes the links that must go round again: those of other nodes' shards, above all.
  Admission(const Settings& settings, CrawlStore& store, Rules& rules, Schedule& schedule, Feeder& feeder,
            Frontier& frontier, Relay relay);

  // admission.cpp: links as they come.

  // `links` are settled, and `ids` are as the seen-set gave them. `step` is that of the page they are on, if
  // any. False if a redirect was not followed because its chain is too long.
  bool admit(const Links& links, std::span<const UrlId> ids, const Source& source, const traps::Step* step);
  // A known URL is `depth` steps from a seed by way of `referrer`.
  void shorten(const Fingerprint& key, std::uint32_t depth, UrlId referrer);
  // The URL was requested as an off-site link.
  void note_checked(UrlId id, const Url& url);
  void note_answered_on_http(const Url& seed);

  // gates.cpp: redirects to known URLs.

  // Call when a page has been stored, before its links are admitted.
  void note_answered(UrlId id, const Page& page);

  // review.cpp: rulings that time or settings have overtaken.

  // Queues some of the pages that have come due, and says whether there were any.
  bool queue_due();
  // The request is stored, so it outlives a crash.
  void request_review(Grounds grounds);
  bool review_pending() const { return (requested_ | reviewing_) != 0; }
  // Does a bounded part of a review, if one is worth its time or the crawl is `idle`. Says whether it did.
  bool review(bool idle);

 private:
  Skip trap_of(const Url& url, const Source& source, const traps::Step* step) const;
  void note_seed(const Url& url, const Source& source);
  void admit_new(UrlId id, const FoundLink& link, Url url, const Source& source, Skip trap);
  bool reconsider(const Fingerprint& key, const FoundLink& link, std::string_view href, const Source& source);
  void strengthen(UrlRecord& record, const FoundLink& link, std::string_view href, const Source& source);
  bool follow_again(UrlRecord& record, std::string_view href, const Source& source);
  void rescue(UrlId source, UrlId gate_id, const Page& gate);
  bool ask_again(UrlId id);
  bool deserves_review(const UrlRecord& record, const Url& url);
  void review_one(UrlRecord& record);
  void rejudge(UrlRecord& record, QueueEntry entry = {});
  UrlId id_of(const Fingerprint& key);

  const Settings& settings_;
  CrawlStore& store_;
  Rules& rules_;
  Schedule& schedule_;
  Feeder& feeder_;
  Frontier& frontier_;
  Relay relay_;
  UrlKeys keys_;
  WallTime start_ = wall_now();
  std::uint32_t deepest_;  // no URL is deeper
  std::vector<Fingerprint> recent_requisites_;

  // Redirects to a URL that is still queued, which may prove to be a gate: from that URL to their sources.
  std::unordered_multimap<UrlId, UrlId> turned_away_;
  std::unordered_set<UrlId> asked_again_;
  WallTime last_gate_passed_;

  unsigned requested_;
  unsigned reviewing_ = 0;
  UrlId reviewed_ = 0;
  Instant review_began_;
  Instant next_review_;
  std::string checked_origin_;  // the last whose robots.txt a review looked for
  bool origin_is_current_ = false;
};

}  // namespace forager
