// The queue from the workers to the store thread, with the seen-set's first two tiers at its mouth.
//
// Screening and queueing are one step. So if a link was dropped as seen, the outcome that first named it is
// further up the queue, and no commit can hold the later page without that link.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <vector>

#include "base/time.hpp"
#include "crawler/engine/outcome.hpp"
#include "storage/crawl/backend.hpp"

namespace forager {

class Intake {
 public:
  explicit Intake(SeenUrls& seen) : seen_(seen) {}

  // Screens `links`, gives the outcome those that may be new or are notable, and queues it. Waits while the
  // store thread is far behind. False once closed.
  bool submit(Outcome outcome, Links& links);
  // For the store thread itself, which must not wait for its own work.
  void submit_now(Outcome outcome, Links& links);
  // Ends the store thread's wait.
  void nudge();

  // Replaces `batch` with all that is queued, after a nudge or at most `patience`.
  void take(std::vector<Outcome>& batch, Duration patience);
  // Closes only if nothing is queued.
  bool try_close();
  // What is queued can still be taken.
  void close();

 private:
  void push(Outcome outcome, Links& links);

  SeenUrls& seen_;
  std::mutex mutex_;
  std::condition_variable nudged_;
  std::condition_variable drained_;
  std::vector<Outcome> queue_;
  std::size_t bytes_ = 0;
  bool urgent_ = false;
  bool closed_ = false;
};

}  // namespace forager
