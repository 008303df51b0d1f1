// Moves URLs between the store's queue and the frontier's memory. For the store thread.
#pragma once

#include <cstddef>
#include <optional>

#include "config/settings.hpp"
#include "crawler/frontier/frontier.hpp"
#include "crawler/frontier/rules.hpp"
#include "storage/crawl/crawl_store.hpp"

namespace forager {

// --max-pages, which must be set.
std::int64_t page_limit(const CrawlSettings& settings);

class Feeder {
 public:
  // A robots.txt stored before `robots_since` is fetched again.
  Feeder(const Settings& settings, CrawlStore& store, Rules& rules, Frontier& frontier,
         WallTime robots_since);

  bool has_current_robots(std::string_view origin) { return current_robots(origin).has_value(); }

  // Queues a URL that has its row and is not queued. Set entry.again if it has a page.
  void enqueue(const UrlRecord& record, Url url, bool leaf, QueueEntry entry);
  // Sends a redirected request for robots.txt on to its next host.
  void forward(Job errand);

  // Gives the frontier what it asks for, and says whether it asked for anything.
  bool feed();

 private:
  Job make_job(const UrlRecord& record, Url url, bool leaf, const QueueEntry& entry);
  Portion read(const Frontier::Refill& refill);
  void admit(const Frontier::Refill& refill);
  std::optional<RobotsRecord> current_robots(std::string_view origin);
  KnownRobots stored_robots(const std::string& origin);

  const Settings& settings_;
  CrawlStore& store_;
  Rules& rules_;
  Frontier& frontier_;
  WallTime robots_since_;
  std::optional<Instant> last_asked_;
  WallTime wants_since_;
};

}  // namespace forager
