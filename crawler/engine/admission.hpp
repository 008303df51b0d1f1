// Decides what becomes of each URL that the crawl hears of: a place in the queue, or a named skip.
//
// A ruling is not final. A later link can bring a shorter path or a stronger claim, a seed's redirect can
// widen the scope, and the next run can have other settings. For the store thread.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "crawler/engine/feeder.hpp"
#include "crawler/engine/outcome.hpp"
#include "crawler/frontier/rules.hpp"
#include "crawler/frontier/traps.hpp"
#include "crawler/revisit/schedule.hpp"
#include "storage/crawl/crawl_store.hpp"

namespace forager {

// Where some links came from.
struct Source {
  UrlId id = 0;             // none for seeds and robots.txt
  std::uint32_t depth = 0;  // of the links
  QueueEntry entry;         // for the target of a redirect: its hops and chain
  bool user_given = false;  // seeds as the user wrote them
  bool in_sitemap = false;
  const traps::Step* step = nullptr;

  bool is_redirect() const { return entry.hops > 0; }
  // A sitemap's pages are one step from a seed, however many indexes lie between.
  std::uint32_t depth_of(const FoundLink& link) const {
    return in_sitemap && link.kind == Kind::page ? 1 : depth;
  }
};

class Admission {
 public:
  // Which skips a review should look at again.
  enum Grounds : std::uint8_t {
    scope_or_settings = 1,
    permissions = 2,  // robots.txt and private addresses
    availability = 4,
  };

  Admission(const Settings& settings, CrawlStore& store, Rules& rules, Schedule& schedule, Feeder& feeder,
            Frontier& frontier);

  // `links` are settled, and their new keys were tagged from `next_id`, which is moved past them. False if a
  // redirect was not followed because its chain is too long.
  bool admit(const Links& links, const Source& source, UrlId& next_id);
  // The URL was requested as an off-site link.
  void note_checked(UrlId id, const Url& url);
  // Queues some of the pages that have come due, and says whether there were any.
  bool queue_due();

  // The request is stored, so it outlives a crash.
  void request_review(Grounds grounds);
  bool review_pending() const { return (requested_ | reviewing_) != 0; }
  // Does a bounded part of a review, if one is worth its time or the crawl is `idle`. Says whether it did.
  bool review(bool idle);

 private:
  void note_seed(const Url& url, const Source& source);
  void admit_new(UrlId id, const FoundLink& link, Url url, const Source& source);
  bool reconsider(const Fingerprint& key, const FoundLink& link, std::string_view href, const Source& source);
  bool follow_again(UrlRecord& record, std::string_view href, const Source& source);
  void retry_seed(UrlRecord& record, const Url& url);
  void shorten(UrlId id, std::uint32_t depth, UrlId referrer);
  void review_one(UrlRecord& record);
  void rejudge(UrlRecord& record, QueueEntry entry = {});
  std::optional<UrlId> id_of(const Fingerprint& key);
  std::optional<UrlId> id_of(const Url& url, bool nofollow);

  const Settings& settings_;
  CrawlStore& store_;
  Rules& rules_;
  Schedule& schedule_;
  Feeder& feeder_;
  Frontier& frontier_;
  WallTime start_ = wall_now();
  std::uint32_t deepest_;
  std::vector<Fingerprint> recent_requisites_;
  std::string scratch_;

  unsigned requested_;
  unsigned reviewing_ = 0;
  UrlId reviewed_ = 0;
  Instant review_began_;
  Instant next_review_;
};

}  // namespace forager
