// One run of a crawl on a data folder or as a cluster's node: the worker threads, and the store thread behind
// them.
//
// Construct it, add the seeds, start() it, and finish() it. A run that ends in any other way, a crash
// included, leaves the folder as of its last commit, and the next run goes on from there.
#pragma once

#include <cstdint>
#include <future>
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

class Driver;

class Crawl {
 public:
  // Throws Error if the folder or the cluster cannot be used, or another process is crawling in the folder.
  explicit Crawl(const Settings& settings);
  Crawl(const Crawl&) = delete;
  Crawl& operator=(const Crawl&) = delete;
  ~Crawl();

  CrawlControl& control();

  void start();
  // Asks the crawl to end. Requests in flight get a second to finish. From any thread.
  void stop();
  // Whether the crawl ended within `time`.
  bool wait_for(Duration time) const { return ended_.wait_for(time) == std::future_status::ready; }
  // Waits for the end, and throws if a failure was the cause.
  Summary finish() const { return ended_.get(); }

 private:
  std::unique_ptr<Driver> driver_;
  std::shared_future<Summary> ended_;
};

}  // namespace forager
