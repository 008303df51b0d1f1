// One run of a crawl on a data folder: the worker threads, and the store thread behind them.
//
// Construct it, add the seeds, start() it, and finish() it. A run that ends in any other way, a crash
// included, leaves the folder as of its last commit, and the next run goes on from there.
#pragma once

#include <cstdint>
#include <memory>

#include "base/time.hpp"
#include "config/settings.hpp"
#include "crawler/engine/crawl_control.hpp"

namespace forager {

enum class Ending : std::uint8_t { complete, page_limit, time_limit, stopped };

struct Summary {
  Ending ending = Ending::complete;
  CrawlCounts before;  // as the run found them
  CrawlStats stats;
  Duration elapsed{};
};

class Crawl final : public CrawlControl {
 public:
  // Throws Error if the folder cannot be used, or another process is crawling in it.
  explicit Crawl(const Settings& settings);
  ~Crawl() override;

  void start();
  // Asks the crawl to end. Requests in flight get a second to finish. From any thread.
  void stop();
  // Whether the crawl ended within `time`.
  bool wait_for(Duration time) const;
  // Waits for the end, and throws if a failure was the cause.
  Summary finish();

  LiveStats live_stats() const override;
  std::vector<HostStatus> busiest_hosts(std::size_t limit) const override;
  bool add_seeds(const std::vector<Seed>& seeds) override;
  void set_paused(bool paused) override;

 private:
  class Run;
  std::unique_ptr<Run> run_;
};

}  // namespace forager
