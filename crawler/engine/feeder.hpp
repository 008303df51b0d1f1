// Moves URLs between the store's queue and the frontier's memory. For the store thread.
#pragma once

#include <cstddef>
#include <optional>

#include "config/settings.hpp"
#include "crawler/frontier/frontier.hpp"
#include "crawler/frontier/rules.hpp"
#include "storage/crawl/crawl_store.hpp"

namespace forager {

class Feeder {
 public:
  Feeder(const Settings& settings, CrawlStore& store, Rules& rules, Frontier& frontier);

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
  KnownRobots stored_robots(const std::string& origin);

  const Settings& settings_;
  CrawlStore& store_;
  Rules& rules_;
  Frontier& frontier_;
  Instant not_before_;
  WallTime wants_since_;
};

}  // namespace forager
