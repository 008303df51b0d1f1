#include "crawler/engine/crawl.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.hpp"
#include "crawler/engine/intake.hpp"
#include "crawler/engine/recorder.hpp"
#include "crawler/engine/worker.hpp"
#include "crawler/url/key.hpp"

namespace forager {
namespace {

using namespace std::chrono_literals;

constexpr Duration store_period = 50ms;
constexpr Duration stop_grace = 1s;
// Idle connections cost memory, and libcurl looks at each of them after every transfer.
constexpr std::size_t most_connections_kept = 8192;
constexpr std::size_t body_memory = std::size_t{512} << 20U;

std::size_t lane_count(const CrawlSettings& settings) {
  cpu_set_t cores;
  const int usable = ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return std::min<std::size_t>(settings.threads != 0 ? settings.threads : static_cast<std::uint32_t>(usable),
                               settings.connections);
}

// Raises the limit on open files as far as it goes, and shares out most of it.
Worker::Limits limits_for(const CrawlSettings& settings, std::size_t lanes) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  const std::size_t sockets = files.rlim_max / 4 * 3;
  const std::size_t in_flight = std::min<std::size_t>(settings.connections, sockets / 2);
  const std::size_t kept = std::min(std::max(most_connections_kept, in_flight), sockets - in_flight);
  return {std::max<std::size_t>(in_flight / lanes, 1),
          {std::max<std::size_t>(kept / lanes, 1), body_memory / lanes}};
}

const Settings& checked(const Settings& settings) {
  const std::string& ca_file = settings.fetch.ca_file;
  if (!ca_file.empty() && ::access(ca_file.c_str(), R_OK) != 0)
    throw UsageError("fetch.ca_file cannot be read: " + ca_file);
  return settings;
}

}  // namespace

class Crawl::Run {
 public:
  explicit Run(Settings settings)
      : settings_(std::move(settings)),
        lanes_(lane_count(settings_.crawl)),
        store_(settings_.data_dir, {.error_rate = settings_.dedup.error_rate,
                                    .capacity = settings_.dedup.capacity,
                                    .cache_bytes = settings_.dedup.cache}),
        before_(store_.counts()),
        frontier_(settings_, lanes_, [this](std::size_t lane) { workers_[lane].wake(); }),
        intake_(store_.seen()),
        recorder_(settings_, store_, frontier_) {
    store_.set_fact("key_version", dedup_key_version);
    const Worker::Limits limits = limits_for(settings_.crawl, lanes_);
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      workers_.emplace_back(Worker::Shared{settings_, frontier_, intake_, store_.seen(), cookies_}, lane,
                            limits);
    }
    publish();
    ended_ = std::async(std::launch::async, [this] { return run(); }).share();
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  ~Run() {
    stop();
    ended_.wait();
  }

  void start() {
    started_ = true;
    intake_.nudge();
  }

  void stop() {
    stop_asked_ = true;
    intake_.nudge();
  }

  const std::shared_future<Summary>& ended() const { return ended_; }
  Frontier& frontier() { return frontier_; }

  LiveStats live_stats() const {
    const std::scoped_lock lock(mutex_);
    return live_;
  }

  bool add_seeds(const std::vector<Seed>& seeds) {
    LinkCollector links(store_.seen());
    for (const Seed& seed : seeds) {
      const bool bare = seed.scheme_guessed && seed.url.is_https();
      links.add(seed.url.href(), nullptr, {.kind = bare ? Kind::bare_seed : Kind::seed, .notable = true});
    }
    const bool taken = intake_.submit({}, links.links());
    intake_.nudge();
    return taken;
  }

  void set_paused(bool paused) {
    const std::scoped_lock lock(mutex_);
    if (live_.state == CrawlState::stopping) return;
    paused_ = paused;
    live_.state = paused ? CrawlState::paused : CrawlState::running;
    frontier_.set_paused(paused);
  }

 private:
  // The store thread. However it ends, the workers end first.
  Summary run() {
    std::vector<std::future<void>> threads;
    const auto join_workers = [&] {
      intake_.close();
      for (Worker& worker : workers_) worker.stop();
      for (const auto& thread : threads) thread.wait();
    };
    Ending ending = Ending::stopped;
    try {
      while (!started_ && !stop_asked_) step(store_period, false);
      if (started_) {
        // Seeds come before the first fetch, so that no link is judged against half a scope.
        step(0ms, false);
        began_ = instant_now();
        for (Worker& worker : workers_)
          threads.push_back(std::async(std::launch::async, [&] { work(worker); }));
        ending = crawl();
        wind_down();
      }
    } catch (...) {
      join_workers();
      throw;
    }
    join_workers();
    if (started_) {
      step(0ms, false);
      if (ending == Ending::complete || ending == Ending::page_limit) recorder_.finish_revisit();
      recorder_.commit();
    }
    for (auto& thread : threads) thread.get();
    publish();
    const LiveStats last = live_stats();
    return {ending, before_, last.stats, last.elapsed};
  }

  void work(Worker& worker) {
    try {
      worker.run();
    } catch (...) {
      stop();
      throw;
    }
  }

  void step(Duration patience, bool timed_commits) {
    intake_.take(batch_, patience);
    recorder_.record(batch_);
    recorder_.commit_if_due(timed_commits);
    if (instant_now() >= next_publish_) publish();
  }

  Ending crawl() {
    const auto& max_time = settings_.crawl.max_time;
    while (!stop_asked_) {
      if (max_time && instant_now() - *began_ >= *max_time) return Ending::time_limit;
      const bool more = recorder_.tend();
      idle_ = recorder_.exhausted();
      if (idle_ && !settings_.crawl.watch && intake_.try_close()) {
        return store_.counts().queued > 0 ? Ending::page_limit : Ending::complete;
      }
      if (idle_ && !std::exchange(has_idled_, true)) recorder_.finish_revisit();
      step(more ? 0ms : store_period, true);
    }
    return Ending::stopped;
  }

  void wind_down() {
    {
      const std::scoped_lock lock(mutex_);
      live_.state = CrawlState::stopping;
      frontier_.set_paused(true);
    }
    const Instant deadline = instant_now() + stop_grace;
    while (frontier_.load().leases > 0 && instant_now() < deadline) step(5ms, true);
  }

  void publish() {
    const Instant now = instant_now();
    next_publish_ = now + store_period;
    const Frontier::Load load = frontier_.load();
    LiveStats live{.stats = recorder_.stats(),
                   .state = idle_ ? CrawlState::watching : CrawlState::running,
                   .elapsed = std::chrono::floor<Duration>(now - began_.value_or(now)),
                   .in_flight = load.leases,
                   .active_hosts = load.hosts};
    const std::scoped_lock lock(mutex_);
    if (paused_ || live_.state == CrawlState::stopping) live.state = live_.state;
    live_ = std::move(live);
  }

  const Settings settings_;
  std::size_t lanes_;
  CrawlStore store_;
  CrawlCounts before_;
  Frontier frontier_;
  Intake intake_;
  Recorder recorder_;
  CookieJar cookies_;
  std::deque<Worker> workers_;

  std::atomic<bool> started_ = false;
  std::atomic<bool> stop_asked_ = false;
  mutable std::mutex mutex_;  // for the two below
  LiveStats live_;
  bool paused_ = false;

  // The store thread's own.
  std::vector<Outcome> batch_;
  std::optional<Instant> began_;
  Instant next_publish_;
  bool idle_ = false;
  bool has_idled_ = false;

  std::shared_future<Summary> ended_;
};

Crawl::Crawl(const Settings& settings) : run_(std::make_unique<Run>(checked(settings))) {}

Crawl::~Crawl() = default;

void Crawl::start() {
  run_->start();
}

void Crawl::stop() {
  run_->stop();
}

bool Crawl::wait_for(Duration time) const {
  return run_->ended().wait_for(time) == std::future_status::ready;
}

Summary Crawl::finish() {
  return run_->ended().get();
}

LiveStats Crawl::live_stats() const {
  return run_->live_stats();
}

std::vector<HostStatus> Crawl::busiest_hosts(std::size_t limit) const {
  return run_->frontier().busiest(limit, instant_now());
}

bool Crawl::add_seeds(const std::vector<Seed>& seeds) {
  return run_->add_seeds(seeds);
}

void Crawl::set_paused(bool paused) {
  run_->set_paused(paused);
}

}  // namespace forager
