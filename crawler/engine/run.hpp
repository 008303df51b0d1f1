// The engine on one backend: the workers, the frontier, the intake and the recorder.
//
// It belongs to the store thread, which turns it. One machine has one Run from start to end. A cluster's node
// makes a new one whenever its shards change, so no part of the engine has to give up hosts.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <string_view>
#include <vector>

#include "config/settings.hpp"
#include "crawler/engine/intake.hpp"
#include "crawler/engine/parcel.hpp"
#include "crawler/engine/recorder.hpp"
#include "crawler/engine/worker.hpp"

namespace forager {

class Run {
 public:
  // The longest that the store thread sleeps.
  static constexpr Duration period{50};

  struct Options {
    // Without --watch, the pages that are due are those that were at this time.
    WallTime began;
    // For a cluster: whether a request may be sent, and where links for other nodes go.
    std::function<bool()> permit;
    std::function<void(Shard, std::string_view)> send;
  };

  Run(const Settings& settings, Backend& backend, CookieJar& cookies, Options options);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  // Abandons the requests in flight, and commits nothing.
  ~Run();

  void start_workers();
  // Takes a link from outside the workers. The next record() admits it.
  void accept(const Parcel& parcel);
  // Waits at most `patience` for outcomes and records them. Throws what ended a worker, if anything has.
  void record(Duration patience);
  // Gives the requests in flight a second to finish, records them, and stops the workers.
  void wind_down();
  // At once. The intake then takes nothing more.
  void stop_workers();

  CrawlStore& store() { return store_; }
  Frontier& frontier() { return frontier_; }
  Intake& intake() { return intake_; }
  Recorder& recorder() { return recorder_; }

 private:
  void relay(const Parcel& parcel);

  Options options_;
  std::size_t lanes_;
  CrawlStore store_;
  Frontier frontier_;
  Intake intake_;
  Recorder recorder_;
  std::deque<Worker> workers_;
  std::vector<std::future<void>> threads_;
  std::atomic<bool> worker_failed_ = false;
  std::vector<Outcome> batch_;
  std::string parcel_bytes_;
};

}  // namespace forager
