#include "crawler/engine/feeder.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "storage/crawl/schema.hpp"

namespace forager {

Feeder::Feeder(const Settings& settings, CrawlStore& store, Rules& rules, Frontier& frontier)
    : settings_(settings), store_(store), rules_(rules), frontier_(frontier) {
  store.each_host_with_queue([&](HostId id) { frontier.expect(id); });
  if (const auto& limit = settings.crawl.max_pages) {
    const auto most = static_cast<std::int64_t>(std::min<std::uint64_t>(*limit, max_tag));
    frontier.set_pages_left(most - store.counts().fetched - store.counts().failed);
  }
  // The last run may have asked any host a moment ago.
  if (store.next_url_id() > 1) not_before_ = instant_now() + settings.politeness.delay;

  // A page fetched before requisites were wanted must be read again, so a 304 would not do for it.
  constexpr std::string_view since = "requisites_since";
  if (!settings.crawl.requisites || store.fact(since) == 0) {
    store.set_fact(since, settings.crawl.requisites ? schema::stored(wall_now()) : 0);
  }
  wants_since_ = WallTime(Duration(store.fact(since)));
}

Job Feeder::make_job(const UrlRecord& record, Url url, bool leaf, const QueueEntry& entry) {
  Job job{.url = std::move(url),
          .id = record.id,
          .referrer = record.referrer,
          .depth = record.depth,
          .kind = record.kind,
          .leaf = leaf,
          .counts = record.kind != Kind::sitemap && !entry.again,
          .entry = entry};
  const auto page = entry.again ? store_.page(record.id) : std::nullopt;
  if (!page) return job;
  // A chain that comes back to one of its hops may yet end in a page.
  job.counts = record.kind != Kind::sitemap && entry.hops > 0;
  const bool has_copy = (page->body != 0 || !settings_.archive.bodies) && page->fetched_at >= wants_since_;
  if (has_copy && !(page->etag.empty() && page->last_modified.empty())) {
    job.validators = std::make_shared<Validators>(page->etag, page->last_modified);
  }
  return job;
}

void Feeder::enqueue(const UrlRecord& record, Url url, bool leaf, QueueEntry entry) {
  const HostId host = store_.host_id(url.authority());
  store_.enqueue(host, record.id, entry);
  frontier_.offer(host, make_job(record, std::move(url), leaf, entry));
}

void Feeder::forward(Job errand) {
  const HostId host = store_.host_id(errand.url.authority());
  // It cannot wait for room in memory: the host that it is for holds some, and waits for it.
  if (!frontier_.holds(host)) admit({host, std::numeric_limits<std::int64_t>::min(), 1});
  frontier_.send_errand(host, std::move(errand));
}

Portion Feeder::read(const Frontier::Refill& refill) {
  std::vector<QueuedUrl> rows = store_.queued_after(refill.host, refill.after, refill.count);
  Portion portion{.cursor = rows.empty() ? refill.after : rows.back().entry.position,
                  .more = rows.size() == refill.count};
  portion.jobs.reserve(rows.size());
  for (auto& [record, entry] : rows) {
    Url url;
    // The settings may have changed since the URL was queued.
    const Ruling ruling = rules_.rejudge(record, url);
    if (ruling.skip == Skip::none) {
      portion.jobs.push_back(make_job(record, std::move(url), ruling.leaf, entry));
    } else {
      store_.dequeue(refill.host, entry);
    }
  }
  return portion;
}

KnownRobots Feeder::stored_robots(const std::string& origin) {
  const auto record = store_.robots(origin);
  if (!record) return {};
  const Duration left = std::min(record->fetched_at + robots_lifetime - wall_now(), robots_lifetime);
  return {record->body.empty() ? nullptr : std::make_shared<const Robots>(Robots::parse(record->body)),
          instant_now() + left};
}

void Feeder::admit(const Frontier::Refill& refill) {
  const HostRecord host = store_.host(refill.host);
  const Instant now = instant_now();
  const Duration pause = std::max(host.not_before - wall_now(), Duration::zero());
  frontier_.admit({.id = host.id,
                   .name = host.name,
                   .not_before = std::max(not_before_, now + pause),
                   .robots = {stored_robots("http://" + host.name), stored_robots("https://" + host.name)},
                   .queue = read(refill)},
                  now);
}

bool Feeder::feed() {
  const Frontier::Needs needs = frontier_.needs(instant_now());
  for (const Frontier::Refill& refill : needs.refills) frontier_.refill(refill.host, read(refill));
  for (const Frontier::Refill& arrival : needs.arrivals) admit(arrival);
  return !needs.refills.empty() || !needs.arrivals.empty();
}

}  // namespace forager
