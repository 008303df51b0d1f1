#include "crawler/revisit/schedule.hpp"

#include <algorithm>

namespace forager {
namespace {

using namespace std::chrono_literals;

// A false positive costs one read, so the filter can be small.
constexpr double fresh_error_rate = 0.05;
constexpr std::int64_t least_fresh_capacity = 65'536;
constexpr std::size_t due_batch = 2000;
// The duration of a --revisit that has not run to its end, plus one; zero if there is none.
constexpr std::string_view open_revisit = "revisit.open";

}  // namespace

Schedule::Schedule(const Settings& settings, CrawlStore& store, WallTime now)
    : settings_(settings),
      store_(store),
      policy_(settings.revisit),
      start_(now - 1ms),
      fresh_(static_cast<std::uint64_t>(std::max(store.counts().fresh() * 5 / 4, least_fresh_capacity)),
             fresh_error_rate) {
  if (const auto& after = settings.revisit.after; after && store.fact(open_revisit) != after->count() + 1) {
    began_revisit_ = true;
    store.set_fact(open_revisit, after->count() + 1);
    store.make_due(now - *after, start_);
    store.forget_robots_before(now - *after);
  }
  store.make_retries_due(start_);

  std::vector<std::uint64_t> keys;
  store.each_scheduled_key([&](std::uint64_t key) {
    keys.push_back(key);
    if (keys.size() == due_batch) fresh_.insert(std::exchange(keys, {}));
  });
  fresh_.insert(keys);
}

void Schedule::finish() {
  store_.set_fact(open_revisit, 0);
}

void Schedule::enter(std::string_view url, Page& page, std::optional<bool> changed) {
  if (changed) {
    page.interval = policy_.next(url, page.interval, *changed);
  } else if (page.interval == 0ms) {
    page.interval = policy_.first(url);
  }
  Duration wait = page.retry ? std::min(page.interval, settings_.revisit.min) : page.interval;
  if (const auto& after = settings_.revisit.after; settings_.crawl.watch && after > 0ms)
    wait = std::min(wait, *after);
  page.due_at = wall_now() + wait;
  fresh_.insert(page.key);
}

void Schedule::withdraw(UrlId id, const Page& page) {
  if (!page.due_at) return;
  store_.unschedule(id);
  fresh_.remove(page.key);
}

std::vector<UrlId> Schedule::due(WallTime now) {
  return store_.due_by(settings_.crawl.watch ? now : start_, due_batch);
}

bool Schedule::is_outdated(const Page& page, WallTime modified, WallTime now) const {
  // Some sitemaps stamp every entry with the present, or with a time to come.
  const bool just_fetched = page.fetched_at > start_ && now - page.fetched_at < settings_.revisit.min;
  return page.due_at && modified > page.fetched_at && modified < now + 24h && !just_fetched;
}

FreshFilterStats Schedule::filter_stats() const {
  const filterlib::Info info = fresh_.info();
  return {static_cast<std::int64_t>(info.items), static_cast<std::int64_t>(info.capacity),
          static_cast<std::int64_t>(info.bytes)};
}

}  // namespace forager
