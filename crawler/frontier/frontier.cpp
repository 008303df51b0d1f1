#include "crawler/frontier/frontier.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace forager {
namespace {

using namespace std::chrono_literals;

// Heads share this many jobs. The longest head outlasts a commit at full speed.
constexpr std::size_t jobs_in_memory = 65'536;
constexpr std::size_t shortest_head = 4;
constexpr std::size_t longest_head = 4096;
// A host gives way after this many requests, if others wait for room in memory.
constexpr std::uint64_t requests_per_turn = 1000;
constexpr Duration eviction_period = 100ms;
// Bounds the time that one answer to needs() takes.
constexpr std::size_t most_arrivals = 2048;

}  // namespace

Frontier::Frontier(const Settings& settings, std::size_t lanes, std::function<void(std::size_t)> wake)
    : settings_(settings),
      wake_(std::move(wake)),
      lanes_(lanes),
      addresses_(settings.politeness, settings.crawl.allow_private) {}

HostState* Frontier::find(HostId id) {
  const auto found = hosts_.find(id);
  return found == hosts_.end() ? nullptr : &found->second;
}

// A host's first share is in lane `id % lanes`, and the others follow round.
LaneShare& Frontier::share(HostState& host, std::size_t lane) const {
  return host.shares[(lane + lanes_.size() - host.id % lanes_.size()) % lanes_.size()];
}

void Frontier::trust(const Endpoint& endpoint) {
  const std::scoped_lock lock(mutex_);
  addresses_.trust(endpoint);
}

void Frontier::limit_pages(std::int64_t pages, bool last) {
  const std::scoped_lock lock(mutex_);
  pages_left_ = pages;
  last_pages_ = last;
  if (last || pages > pages_held_) unpark(std::exchange(waiting_for_pages_, {}));
}

std::int64_t Frontier::withdraw_pages() {
  const std::scoped_lock lock(mutex_);
  pages_left_ = pages_held_;
  last_pages_ = false;
  return pages_held_;
}

void Frontier::list_as_waiting(HostId id) {
  std::bitset<64>& block = is_waiting_[id / 64];
  if (!block[id % 64]) waiting_.push_back(id);
  block[id % 64] = true;
}

void Frontier::expect(HostId id) {
  const std::scoped_lock lock(mutex_);
  list_as_waiting(id);
}

std::size_t Frontier::head_limit() const {
  const std::size_t least = std::max<std::size_t>(shortest_head, 2 * settings_.politeness.per_host);
  if (jobs_ >= jobs_in_memory) return least;
  return std::max(least, std::min(jobs_in_memory / (busy_hosts_ + waiting_.size() + 1), longest_head));
}

void Frontier::offer(HostId id, Job job) {
  const std::scoped_lock lock(mutex_);
  HostState* host = find(id);
  if (host == nullptr) {
    list_as_waiting(id);
    return;
  }
  if (job.entry.position < 0) {
    host->head.push_front(std::move(job));
    ++jobs_;
  } else if (host->backlog || host->yielding || host->head.size() >= head_limit()) {
    host->backlog = true;
  } else {
    host->cursor = job.entry.position;
    host->head.push_back(std::move(job));
    ++jobs_;
  }
  review(*host);
}

void Frontier::evict_idle(Instant now) {
  if (now < next_eviction_) return;
  next_eviction_ = now + eviction_period;
  // Even a few hosts pass through addresses without end, as their names are resolved afresh.
  addresses_.forget_idle(now);
  const bool crowded = !waiting_.empty() && hosts_.size() >= settings_.crawl.active_hosts;
  if (!std::exchange(some_yield_, false) && !crowded) return;
  for (auto entry = hosts_.begin(); entry != hosts_.end();) {
    HostState& host = entry->second;
    host.yielding = host.yielding || (crowded && host.requests >= requests_per_turn);
    const bool idle =
        !host.has_jobs() && host.leases == 0 && !host.origins[0].asking && !host.origins[1].asking;
    // A host stays until its gap is over, because the gap is forgotten with it.
    if (idle && host.pace.next() <= now && (host.yielding || (crowded && !host.backlog))) {
      if (host.backlog) list_as_waiting(host.id);
      busy_hosts_ -= host.counted_busy;
      entry = hosts_.erase(entry);
    } else {
      some_yield_ = some_yield_ || host.yielding;
      ++entry;
    }
  }
}

Frontier::Needs Frontier::needs(Instant now) {
  const std::scoped_lock lock(mutex_);
  now_ = std::max(now_, now);
  evict_idle(now);
  Needs needs;
  const std::size_t limit = head_limit();
  for (const HostId id : std::exchange(to_refill_, {})) {
    if (const HostState* host = find(id)) {
      needs.refills.push_back(
          {id, host->cursor, std::max(limit - std::min(limit, host->head.size()), limit / 2)});
    }
  }
  while (!waiting_.empty() && needs.arrivals.size() < most_arrivals &&
         hosts_.size() + needs.arrivals.size() < settings_.crawl.active_hosts) {
    const HostId id = waiting_.front();
    waiting_.pop_front();
    is_waiting_[id / 64][id % 64] = false;
    if (!hosts_.contains(id)) needs.arrivals.push_back({id, std::numeric_limits<std::int64_t>::min(), limit});
  }
  return needs;
}

bool Frontier::holds(HostId id) const {
  const std::scoped_lock lock(mutex_);
  return hosts_.contains(id);
}

void Frontier::append(HostState& host, Portion portion) {
  jobs_ += portion.jobs.size();
  std::ranges::move(portion.jobs, std::back_inserter(host.head));
  // Redirects queued from now on lie below any cursor, and come by offer().
  host.cursor = portion.more ? portion.cursor : std::max<std::int64_t>(portion.cursor, 0);
  host.backlog = portion.more;
  host.refilling = false;
  review(host);
}

void Frontier::admit(Arrival arrival, Instant now) {
  const std::scoped_lock lock(mutex_);
  now_ = std::max(now_, now);
  HostState& host =
      hosts_.try_emplace(arrival.id, arrival.id, std::move(arrival.name), settings_.politeness).first->second;
  const std::uint32_t slots = settings_.politeness.per_host;
  host.shares.resize(std::min<std::size_t>(slots, lanes_.size()));
  for (std::uint32_t slot = 0; slot < slots; ++slot) ++host.shares[slot % host.shares.size()].slots;
  if (arrival.last_asked) host.pace.started(*arrival.last_asked);
  for (const bool https : {false, true}) {
    if (const KnownRobots& robots = arrival.robots.at(https); robots.expire > now) {
      adopt(host, https, robots);
    }
  }
  if (arrival.not_before > now) pause_host(host, std::chrono::ceil<Duration>(arrival.not_before - now), now);
  append(host, std::move(arrival.queue));
}

void Frontier::refill(HostId id, Portion portion) {
  const std::scoped_lock lock(mutex_);
  append(hosts_.at(id), std::move(portion));
}

void Frontier::send_errand(HostId id, Job job) {
  const std::scoped_lock lock(mutex_);
  HostState& host = hosts_.at(id);
  host.errands.push_back(std::move(job));
  review(host);
}

// Called after every change to a host, to bring all that derives from it up to date.
void Frontier::review(HostState& host) {
  const bool busy = host.has_jobs() || host.backlog || host.leases > 0;
  busy_hosts_ = busy_hosts_ + busy - std::exchange(host.counted_busy, busy);
  if (host.backlog && !host.refilling && !host.yielding && host.head.size() <= head_limit() / 2) {
    host.refilling = true;
    to_refill_.push_back(host.id);
    hungry_ = hungry_ || host.pace.gap() < eviction_period;
  }
  schedule(host);
}

void Frontier::schedule(HostState& host) {
  if (!host.has_jobs() || host.resolving || host.parked) return;
  Instant ready = std::max(now_, host.pace.next());
  if (host.errands.empty()) {
    const Job& next = host.head.empty() ? host.retries.begin()->second : host.head.front();
    const Origin& origin = host.origin(next.url.is_https());
    if (origin.asking) return;
    // What is only to be skipped need not wait for its host.
    if (origin.aside_until > now_) {
      ready = now_;
    } else if (host.head.empty()) {
      ready = std::max(ready, host.retries.begin()->first);
    }
  }
  for (std::size_t i = 0; i < host.shares.size(); ++i) {
    LaneShare& own = host.shares[i];
    if (own.busy >= own.slots || own.scheduled <= ready) continue;
    own.scheduled = ready;
    const std::size_t index = (host.id + i) % lanes_.size();
    Lane& lane = lanes_[index];
    lane.heap.emplace(ready, host.id);
    if (ready < lane.asleep_until) {
      lane.asleep_until = Instant::min();
      wake_(index);
    }
  }
}

void Frontier::unpark(const std::vector<HostId>& hosts) {
  for (const HostId id : hosts) {
    if (HostState* host = find(id)) {
      host->parked = false;
      review(*host);
    }
  }
}

Frontier::Outlook Frontier::take(std::size_t lane_index, Instant now, std::size_t most,
                                 std::vector<Task>& tasks) {
  const std::scoped_lock lock(mutex_);
  now_ = std::max(now_, now);
  Lane& lane = lanes_[lane_index];
  lane.asleep_until = Instant::min();
  const std::size_t end = tasks.size() + most;
  while (!paused_ && tasks.size() < end && !lane.heap.empty() && lane.heap.top().first <= now_) {
    const auto [time, id] = lane.heap.top();
    lane.heap.pop();
    HostState* host = find(id);
    if (host == nullptr || share(*host, lane_index).scheduled != time) continue;
    share(*host, lane_index).scheduled = Instant::max();
    dispatch(*host, lane_index, now_, tasks);
    review(*host);
  }
  Outlook outlook{.hungry = std::exchange(hungry_, false)};
  // A worker with no room comes back when a request ends.
  if (tasks.size() == end) return outlook;
  if (!paused_ && !lane.heap.empty()) outlook.next = lane.heap.top().first;
  lane.asleep_until = outlook.next;
  return outlook;
}

void Frontier::end_lease(HostState& host, const Lease& lease) {
  if (lease.holds_slot) --share(host, lease.lane).busy;
  --host.leases;
  --leases_;
  review(host);
  if (lease.holds_page) {
    --pages_held_;
    if (pages_held_ < *pages_left_ || pages_held_ == 0) unpark(std::exchange(waiting_for_pages_, {}));
  }
}

void Frontier::recorded(const Lease& lease, std::int64_t pages) {
  const std::scoped_lock lock(mutex_);
  if (pages_left_) *pages_left_ -= pages;
  end_lease(hosts_.at(lease.host), lease);
}

void Frontier::set_paused(bool paused) {
  const std::scoped_lock lock(mutex_);
  paused_ = paused;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) wake_(lane);
}

Frontier::Load Frontier::load() const {
  const std::scoped_lock lock(mutex_);
  return {.finished = busy_hosts_ == 0 && waiting_.empty(),
          .out_of_pages = last_pages_ && *pages_left_ <= 0,
          .leases = leases_,
          .hosts = busy_hosts_};
}

std::vector<HostStatus> Frontier::busiest(std::size_t limit, Instant now) const {
  const std::scoped_lock lock(mutex_);
  std::vector<const HostState*> ranked;
  ranked.reserve(hosts_.size());
  for (const auto& [id, host] : hosts_) ranked.push_back(&host);
  const auto last = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(limit, ranked.size()));
  std::ranges::partial_sort(ranked, last, std::greater(),
                            [](const HostState* host) { return std::pair(host->requests, ~host->id); });
  ranked.erase(last, ranked.end());

  std::vector<HostStatus> statuses;
  for (const HostState* host : ranked) {
    std::uint32_t in_flight = 0;
    for (const LaneShare& own : host->shares) in_flight += own.busy;
    statuses.push_back(
        {.name = host->name,
         .delay = host->pace.gap(),
         .wait = std::chrono::ceil<Duration>(std::max(host->pace.next(), now) - now),
         .in_flight = in_flight,
         .requests = host->requests,
         .errors = host->errors,
         .error = host->error,
         .set_aside = std::max(host->origins[0].aside_until, host->origins[1].aside_until) > now});
  }
  return statuses;
}

}  // namespace forager
