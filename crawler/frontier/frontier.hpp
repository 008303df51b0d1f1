// Decides what is fetched next, and when. It does no I/O and is told the time.
//
// The queue itself is in the store. Memory holds a short head of it for a bounded number of hosts, and for
// each worker (a lane) a heap of those hosts by the time they may next be asked. A host that must wait is
// simply not at the top, so it holds up no other.
//
// A job leaves as a task only when its origin is not set aside, its robots.txt is known and allows it, its
// address is known and permitted, and its host, its address and the page limit all have room. Each task
// carries a lease, and a host stays in memory until its leases have ended, so a row is never loaded twice.
//
// Every call is thread-safe.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <queue>
#include <unordered_map>
#include <vector>

#include "config/settings.hpp"
#include "crawler/frontier/address_gate.hpp"
#include "crawler/frontier/host_state.hpp"
#include "crawler/frontier/host_status.hpp"
#include "crawler/net/resolver.hpp"

namespace forager {

// A stretch of one host's queue, read from the store.
struct Portion {
  std::vector<Job> jobs;
  std::int64_t cursor = 0;  // the last position read
  bool more = false;
};

// How long a robots.txt is trusted (RFC 9309 2.4).
inline constexpr Duration robots_lifetime = std::chrono::hours(24);

struct KnownRobots {
  std::shared_ptr<const Robots> rules;  // null allows everything
  Instant expire;
};

struct Arrival {
  HostId id = 0;
  std::string name;
  Instant not_before;
  std::optional<Instant> last_asked;  // at the latest, by an earlier run or another node
  std::array<KnownRobots, 2> robots;  // for http and https
  Portion queue;
};

class Frontier {
 public:
  struct Refill {
    HostId host = 0;
    std::int64_t after = 0;
    std::size_t count = 0;
  };
  struct Needs {
    std::vector<Refill> arrivals;  // answer with admit()
    std::vector<Refill> refills;   // answer with refill()
  };
  struct Outlook {
    Instant next = Instant::max();  // when to call take() again, unless woken before
    bool hungry = false;            // the store thread should run now
  };
  struct Load {
    bool finished = false;  // nothing is queued or leased
    bool out_of_pages = false;
    std::size_t leases = 0;
    std::size_t hosts = 0;
  };

  // `wake` is called, under the lock, when a lane has work sooner than take() told it.
  Frontier(const Settings& settings, std::size_t lanes, std::function<void(std::size_t lane)> wake);

  // For the store thread.

  void trust(const Endpoint& endpoint);
  // Allows this many more pages, those in flight included. Unless these are the `last`, jobs then wait for
  // more.
  void limit_pages(std::int64_t pages, bool last);
  // Takes back all but the pages in flight, and returns their number.
  std::int64_t withdraw_pages();
  // The host has rows in the store's queue.
  void expect(HostId id);
  // The job's row has just been queued. Memory keeps the job if it is among its host's next few.
  void offer(HostId id, Job job);
  Needs needs(Instant now);
  bool holds(HostId id) const;
  void admit(Arrival arrival, Instant now);
  void refill(HostId id, Portion portion);
  // Queues the next hop of a redirected robots.txt. The host must be in memory.
  void send_errand(HostId id, Job job);
  // Gives the host a fresh start, as far as being set aside and robots.txt go.
  void revive(HostId id);
  // The task's outcome is in the store. `pages` is what it added to the count of pages.
  void recorded(const Lease& lease, std::int64_t pages);

  // For workers. Each lease's calls come from its own lane's worker.

  // Appends up to `most` tasks.
  Outlook take(std::size_t lane, Instant now, std::size_t most, std::vector<Task>& tasks);
  void resolved(const Task& task, const Resolution& resolution, Instant now);
  // The request has ended. With `keep_slot`, its connection starts nothing else until recorded(), so that a
  // redirect's target goes next.
  void release(Task& task, const Report& report, bool keep_slot, Instant now);
  // After release(): puts the job back for another attempt, if it has one left. The first failure that is
  // `our_fault` costs none.
  bool retry(Task& task, Instant now, bool our_fault = false);
  void robots_known(const RobotsOwner& owner, const KnownRobots& robots);
  void robots_failed(const RobotsOwner& owner, const Report& report, Instant now);

  // For anyone.

  // How long a host that was set aside stays so.
  Duration aside_time() const;
  void set_paused(bool paused);
  Load load() const;
  std::vector<HostStatus> busiest(std::size_t limit, Instant now) const;

 private:
  using Appointment = std::pair<Instant, HostId>;
  struct Lane {
    std::priority_queue<Appointment, std::vector<Appointment>, std::greater<>> heap;
    Instant asleep_until = Instant::min();
  };

  // frontier.cpp: hosts in and out of memory, and their schedules.
  HostState* find(HostId id);
  LaneShare& share(HostState& host, std::size_t lane) const;
  void list_as_waiting(HostId id);
  std::size_t head_limit() const;
  void append(HostState& host, Portion portion);
  void evict_idle(Instant now);
  void review(HostState& host);
  void schedule(HostState& host);
  void unpark(const std::vector<HostId>& hosts);
  void end_lease(HostState& host, const Lease& lease);

  // dispatch.cpp: the checks between a job and its request.
  void dispatch(HostState& host, std::size_t lane, Instant now, std::vector<Task>& tasks);
  bool screen_page(HostState& host, std::size_t lane, Instant now, std::vector<Task>& tasks);
  bool screen_errand(HostState& host, Instant now);
  bool claim_address(HostState& host, const Job& job, Instant now, std::optional<IpAddress>& address);
  Job pop(HostState& host);
  Task& issue(HostState& host, std::size_t lane, Task::Action action, Job job, std::vector<Task>& tasks);

  // health.cpp: what answers and failures do to a host.
  void adopt(HostState& host, bool https, const KnownRobots& robots) const;
  void note_health(HostState& host, const Job& job, const Report& report, Instant now);
  void pause_host(HostState& host, Duration pause, Instant now);
  void fail_origin(HostState& host, bool https, const Report& report, Instant now);
  void fail_errand(const Job& errand, const Report& report, Instant now);
  void fail_errands(HostState& host, const Report& report, Instant now);
  static void set_aside(Origin& origin, Skip reason, const std::string& detail, Instant until);

  const Settings& settings_;
  std::function<void(std::size_t)> wake_;

  mutable std::mutex mutex_;
  Instant now_;  // the latest time told
  std::vector<Lane> lanes_;
  std::unordered_map<HostId, HostState> hosts_;
  AddressGate addresses_;
  std::deque<HostId> waiting_;                              // hosts with a queue that are not in memory
  std::unordered_map<HostId, std::bitset<64>> is_waiting_;  // by id / 64
  std::vector<HostId> to_refill_;
  Instant next_eviction_;
  bool some_yield_ = false;

  std::size_t jobs_ = 0;  // in heads
  std::size_t leases_ = 0;
  std::size_t busy_hosts_ = 0;
  std::uint64_t outages_ = 0;
  bool paused_ = false;
  bool hungry_ = false;

  std::optional<std::int64_t> pages_left_;
  bool last_pages_ = false;
  std::int64_t pages_held_ = 0;
  std::vector<HostId> waiting_for_pages_;
};

}  // namespace forager
