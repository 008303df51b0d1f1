// A node's right to its shards, renewed on a thread of its own.
//
// Each lease has a new epoch, and a shard belongs to an epoch. Any node deletes a lease that has expired,
// which frees its shards. The holder stops fetching well before that, by its own clock, and its commits are
// refused after it, by the database's. A lease that lapses is never revived: take a new one.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/time.hpp"
#include "storage/cluster/node.hpp"

namespace forager::cluster {

class Lease {
 public:
  struct Run {
    WallTime began;
    Duration age{};
  };
  struct Allowance {
    std::int64_t pages = 0;
    bool last = false;  // the crawl has reached its limit
  };

  // Ends any earlier lease of this node, whose requests must have stopped.
  explicit Lease(const Node& node);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  // Frees the shards at once, if the database can be reached.
  ~Lease();

  std::int64_t epoch() const { return epoch_; }
  // Whether a request may be sent now. From any thread.
  bool holds() const;
  // Throws postgres::Unavailable, with the cause, unless it holds.
  void check() const;

  // Whether nodes have come or gone, so that rebalance() would change something.
  bool unbalanced() const { return unbalanced_; }
  // Gives up or claims shards to reach a fair share, and returns those owned. Nothing may be fetched or left
  // uncommitted meanwhile.
  std::vector<Shard> rebalance();

  Run run();
  // Replaces this node's allowance under the crawl's page limit. `held` is the part that is in use and not
  // committed, and is included in the result.
  Allowance draw_pages(std::int64_t limit, std::int64_t held, bool wants_more);

  // Whether a node has found the crawl finished.
  bool finished() const { return finished_; }
  // Finds it so if every shard's owner is idle and no mail is on its way. The same commit zeroes every
  // node's `run_fact`, which is a name from the code, for a node that is away cannot do so itself.
  bool try_finish(std::string_view run_fact);

 private:
  struct Share {
    std::int64_t fair = 0;
    std::int64_t owned = 0;
    std::int64_t free = 0;
  };

  Share read_share(postgres::Connection& connection);
  void renew(postgres::Connection& connection);
  void keep_renewing(const std::stop_token& stop);

  const Node& node_;
  postgres::Connection connection_;  // for the owner's thread
  std::int64_t epoch_ = 0;
  std::atomic<Duration> safe_until_;  // since the machine started
  std::atomic<bool> unbalanced_ = false;
  std::atomic<bool> finished_ = false;
  mutable std::mutex mutex_;
  std::string failure_ = "this node did not renew its lease in time";
  std::jthread renewer_;
};

}  // namespace forager::cluster
