// What the store thread does from a crawl's start to its end, and what other threads may ask of it meanwhile.
// One kind drives a crawl on one machine, and one a cluster's node.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "config/settings.hpp"
#include "crawler/engine/crawl.hpp"
#include "crawler/engine/run.hpp"
#include "storage/seen/seen_set.hpp"

namespace forager {

class Driver : public CrawlControl {
 public:
  explicit Driver(Settings settings) : settings_(std::move(settings)) {}

  // The store thread. Takes seeds until start(), and then crawls.
  Summary drive();
  void start() { signal(started_); }
  void stop() { signal(stop_asked_); }

  LiveStats live_stats() const override;
  std::vector<HostStatus> busiest_hosts(std::size_t limit) const override;
  void set_paused(bool paused) override;

 protected:
  // While one lasts, other threads' calls reach the Run.
  class Attachment {
   public:
    Attachment(Driver& driver, Run& run);
    Attachment(const Attachment&) = delete;
    Attachment& operator=(const Attachment&) = delete;
    ~Attachment();

   private:
    Driver& driver_;
  };

  // Takes seeds for a short while.
  virtual void await_start() = 0;
  virtual Ending crawl() = 0;

  const Settings& settings() const { return settings_; }
  SeenOptions seen_options() const { return SeenOptions::from(settings_.dedup); }
  CookieJar& cookies() { return cookies_; }

  // Counts this much time as already spent towards --max-time.
  void backdate(Duration age) { began_ = instant_now() - age; }
  // Set if the user or --max-time has ended the crawl.
  std::optional<Ending> interruption() const;
  // The ending of a crawl that has nothing more to fetch.
  Ending natural_ending() const;
  // Ends early on start() or stop().
  void sleep(Duration time);
  // Nothing that other threads ask can undo this.
  void wind_down(Run& run, bool for_good);
  void publish(CrawlStats stats, bool idle);

 private:
  void signal(std::atomic<bool>& flag);

  const Settings settings_;
  CookieJar cookies_;
  std::atomic<bool> started_ = false;
  std::atomic<bool> stop_asked_ = false;
  std::optional<Instant> began_;

  mutable std::mutex mutex_;  // for all below
  std::condition_variable signalled_;
  Run* run_ = nullptr;
  bool winding_down_ = false;
  bool paused_ = false;
  LiveStats live_;
};

std::unique_ptr<Driver> make_solo_driver(const Settings& settings);
std::unique_ptr<Driver> make_cluster_driver(const Settings& settings);

// The seeds as links, in the collector.
void collect_seeds(const std::vector<Seed>& seeds, LinkCollector& links);

}  // namespace forager
