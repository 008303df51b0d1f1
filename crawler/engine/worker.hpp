// One thread's event loop: takes tasks from the frontier, fetches and reads them, and hands the outcomes
// to the intake. It never sleeps for politeness, and waits for the disk only when the intake is full.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "config/settings.hpp"
#include "crawler/engine/intake.hpp"
#include "crawler/engine/link_collector.hpp"
#include "crawler/engine/response_reader.hpp"
#include "crawler/fetch/fetcher.hpp"
#include "crawler/frontier/frontier.hpp"
#include "crawler/net/event_loop.hpp"
#include "crawler/net/resolver.hpp"

namespace forager {

class Worker {
 public:
  struct Shared {
    const Settings& settings;
    Frontier& frontier;
    Intake& intake;
    Keyer keyer;
    CookieJar& cookies;
  };
  struct Limits {
    std::size_t in_flight = 1;
    Fetcher::Limits fetcher;
  };

  Worker(const Shared& shared, std::size_t lane, const Limits& limits);

  // Returns after stop(). Requests still in flight are abandoned, and their URLs stay queued.
  void run();

  // From any thread.
  void wake() { loop_.wake(); }
  void stop();

 private:
  void begin(Task task);
  Task end(std::uint32_t token);
  void on_response(Task task, const Response& response);
  void on_robots(const Response& response, Outcome& outcome);
  void submit(Outcome outcome);

  Shared shared_;
  std::size_t lane_;
  std::size_t most_in_flight_;
  std::atomic<bool> stopped_ = false;

  EventLoop loop_;
  Resolver resolver_;
  Fetcher fetcher_;
  LinkCollector links_;
  ResponseReader reader_;
  std::vector<Task> in_flight_;  // by token
  std::vector<std::uint32_t> free_tokens_;
};

}  // namespace forager
