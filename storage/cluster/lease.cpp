#include "storage/cluster/lease.hpp"

#include <algorithm>
#include <condition_variable>
#include <ctime>

#include <fmt/core.h>

namespace forager::cluster {
namespace {

// A renewal also looks for nodes that have come or gone, which a long lease must not delay.
Duration renewal_period(Duration lease) {
  return std::min(lease / 10, Duration(500));
}

// The monotonic clock stands still while a machine is suspended, and a lease does not.
Duration uptime() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) +
         std::chrono::floor<Duration>(std::chrono::nanoseconds(now.tv_nsec));
}

// The rest of the lease is the margin in which requests in flight are abandoned.
Duration safe_part(Duration lease) {
  return lease * 7 / 10;
}

}  // namespace

Lease::Lease(const Node& node) : node_(node), connection_(connect(node.address(), "lease")) {
  const Duration asked = uptime();
  connection_.query("DELETE FROM leases WHERE node = $1", {node.id()});
  epoch_ = connection_.value<std::int64_t>(
      fmt::format("INSERT INTO leases(node, expires) VALUES($1, {} + $2) RETURNING epoch", clock_sql),
      {node.id(), node.address().lease});
  safe_until_ = asked + safe_part(node.address().lease);
  renewer_ = std::jthread([this](const std::stop_token& stop) { keep_renewing(stop); });
}

Lease::~Lease() {
  renewer_ = {};
  try {
    if (connection_.in_transaction()) connection_.execute("ROLLBACK");
    connection_.query("DELETE FROM leases WHERE epoch = $1", {epoch_});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the lease then expires by itself.
  }
}

bool Lease::holds() const {
  return uptime() < safe_until_.load(std::memory_order_relaxed);
}

void Lease::check() const {
  if (holds()) return;
  const std::scoped_lock lock(mutex_);
  throw postgres::Unavailable(failure_);
}

// Older leases take the remainder, so every node works out the same shares.
Lease::Share Lease::read_share(postgres::Connection& connection) {
  Share share;
  connection.query(
      "SELECT (SELECT count(*) FROM leases), (SELECT count(*) FROM leases WHERE epoch < $1), "
      "(SELECT count(*) FROM shards WHERE epoch = $1), (SELECT count(*) FROM shards WHERE epoch IS NULL), "
      "finished FROM crawl",
      {epoch_}, [&](Row& row) {
        const auto nodes = std::max<std::int64_t>(row.next<std::int64_t>(), 1);
        const auto older = row.next<std::int64_t>();
        share = {shard_count / nodes + (older < shard_count % nodes ? 1 : 0), row.next<std::int64_t>(),
                 row.next<std::int64_t>()};
        finished_ = row.next<bool>();
      });
  return share;
}

void Lease::renew(postgres::Connection& connection) {
  const Address& address = node_.address();
  const Duration asked = uptime();
  check();
  const std::string extend =
      fmt::format("UPDATE leases SET expires = {0} + $1 WHERE epoch = $2 AND expires > {0}", clock_sql);
  if (connection.query(extend, {address.lease, epoch_}) == 0)
    throw postgres::Unavailable("this node's lease has ended");
  check();
  safe_until_ = asked + safe_part(address.lease);

  const std::string expired = fmt::format("SELECT epoch FROM leases WHERE expires < {}", clock_sql);
  if (connection.query(expired) > 0) {
    // A node that froze in a transaction holds a lock on its lease.
    connection.query(
        fmt::format("SELECT pg_terminate_backend(pid) FROM pg_stat_activity, ({}) expired "
                    "WHERE application_name = $1::text || epoch AND datname = current_database() "
                    "AND usename = current_user",
                    expired),
        {application_name(address, "epoch ")});
    connection.query(fmt::format("DELETE FROM leases WHERE epoch IN ({} FOR UPDATE SKIP LOCKED)", expired));
  }
  const Share share = read_share(connection);
  unbalanced_ = share.owned > share.fair || (share.owned < share.fair && share.free > 0);
}

void Lease::keep_renewing(const std::stop_token& stop) {
  try {
    postgres::Connection connection = connect(node_.address(), "renewal");
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any sleep;
    while (!stop.stop_requested()) {
      renew(connection);
      sleep.wait_for(lock, stop, renewal_period(node_.address().lease), [] { return false; });
    }
  } catch (const Error& error) {
    const std::scoped_lock lock(mutex_);
    failure_ = error.what();
    safe_until_ = Duration::min();
  }
}

std::vector<Shard> Lease::rebalance() {
  const Share share = read_share(connection_);
  std::vector<Shard> shards;
  connection_.execute("BEGIN");
  // Before any shard is gained, or the crawl could be found finished with that shard's queue unread.
  if (connection_.query("UPDATE leases SET idle = false WHERE epoch = $1", {epoch_}) == 0) {
    throw postgres::Unavailable("this node's lease has ended");
  }
  // From the ends, so that a node's shards lie in few ranges.
  connection_.query(
      "UPDATE shards SET epoch = NULL WHERE shard = ANY(ARRAY(SELECT shard FROM shards WHERE epoch = $1 "
      "ORDER BY shard OFFSET $2))",
      {epoch_, share.fair});
  connection_.query(
      "UPDATE shards SET epoch = $1 WHERE shard = ANY(ARRAY(SELECT shard FROM shards WHERE epoch IS NULL "
      "ORDER BY shard LIMIT $2 FOR UPDATE SKIP LOCKED))",
      {epoch_, std::max<std::int64_t>(share.fair - share.owned, 0)});
  connection_.query("SELECT shard FROM shards WHERE epoch = $1 ORDER BY shard", {epoch_},
                    [&](Row& row) { shards.push_back(row.next<Shard>()); });
  connection_.execute("COMMIT");
  unbalanced_ = false;
  return shards;
}

Lease::Run Lease::run() {
  Run run;
  connection_.query(fmt::format("SELECT began, {} - began FROM crawl", clock_sql), {},
                    [&](Row& row) { run = {row.next<WallTime>(), row.next<Duration>()}; });
  return run;
}

// The pages done and the allowances together never pass the limit. A page that is committed counts as both
// until its node draws again, which errs on the safe side.
Lease::Allowance Lease::draw_pages(std::int64_t limit, std::int64_t held, bool wants_more) {
  Allowance allowance{.pages = held};
  connection_.execute("BEGIN; SELECT FROM crawl FOR UPDATE");
  connection_.query(
      "SELECT (SELECT CAST(sum(value) AS bigint) FROM facts "
      "WHERE name IN ('total.fetched', 'total.failed')), "
      "CAST(sum(pages) AS bigint), count(*) + 1 FROM leases WHERE epoch != $1",
      {epoch_}, [&](Row& row) {
        const auto left = limit - row.next<std::int64_t>();
        const auto unclaimed = std::max<std::int64_t>(left - row.next<std::int64_t>() - held, 0);
        const auto nodes = row.next<std::int64_t>();
        if (wants_more) allowance.pages += (unclaimed + nodes - 1) / nodes;
        allowance.last = left <= 0;
      });
  connection_.query("UPDATE leases SET pages = $1 WHERE epoch = $2", {allowance.pages, epoch_});
  connection_.execute("COMMIT");
  return allowance;
}

bool Lease::try_finish(std::string_view run_fact) {
  constexpr std::string_view all_done =
      "SELECT FROM crawl WHERE NOT finished AND NOT EXISTS(SELECT FROM leases WHERE NOT idle) "
      "AND NOT EXISTS(SELECT FROM shards WHERE epoch IS NULL) AND NOT EXISTS(SELECT FROM inbox)";
  // The lock costs a write, and an idle node may ask for hours. One message, so that no pause can hold it.
  if (connection_.query(all_done) > 0) {
    connection_.execute(
        fmt::format("BEGIN; SELECT FROM crawl FOR UPDATE;"
                    "WITH ended AS (UPDATE crawl SET finished = true WHERE EXISTS({}) RETURNING 1) "
                    "UPDATE facts SET value = 0 WHERE name = '{}' AND EXISTS(SELECT FROM ended); COMMIT",
                    all_done, run_fact));
  }
  finished_ = connection_.value<bool>("SELECT finished FROM crawl");
  return finished_;
}

}  // namespace forager::cluster
