// One node of a cluster. It holds a lease, and under it works term after term, each a Run on a fixed set of
// shards. A change of shards ends a term with a commit. Any failure of the database or the lease ends it
// without one, exactly as a crash would, and the node starts again from what the database holds.

#include "base/log.hpp"
#include "crawler/engine/driver.hpp"
#include "crawler/engine/every.hpp"
#include "crawler/engine/open_reader.hpp"
#include "crawler/revisit/schedule.hpp"
#include "storage/cluster/cluster_backend.hpp"
#include "storage/cluster/lease.hpp"

namespace forager {
namespace {

using namespace std::chrono_literals;

constexpr Duration reconnect_period = 500ms;
constexpr Duration mail_period = 100ms;
constexpr Duration stats_period = 500ms;
constexpr Duration allowance_period = 250ms;

class ClusterDriver final : public Driver {
 public:
  explicit ClusterDriver(const Settings& given)
      : Driver(given),
        node_(cluster_address(given), given.data_dir, Rules::describe(given)),
        reader_(open_reader(given)) {
    publish(reader_.stats(), false);
  }

  bool add_seeds(const std::vector<Seed>& seeds) override {
    LinkCollector collector(node_.keyer());
    collect_seeds(seeds, collector);
    const Links& links = collector.links();
    cluster::Mail mail;
    for (std::size_t i = 0; i < links.found.size(); ++i) {
      append_parcel(mail[node_.keyer().shard_of(links.keys[i])],
                    {links.keys[i], links.found[i], {.user_given = true}, links.url(links.found[i])});
    }
    node_.post(mail);
    return true;
  }

 private:
  struct Term {
    cluster::Lease& lease;
    cluster::ClusterBackend& backend;
    Run& run;
    Every mail{mail_period};
    Every allowance{allowance_period};
    Every finish{mail_period};
    bool more_mail = false;
  };

  void await_start() override { sleep(Run::period); }

  Ending crawl() override {
    while (!interruption()) {
      try {
        hold_lease();
        break;
      } catch (const postgres::Unavailable& failure) {
        if (std::exchange(last_failure_, failure.what()) != failure.what())
          log::warning("{}; trying again", failure.what());
        sleep(reconnect_period);
      }
    }
    refresh_stats(false);
    return finished_ ? natural_ending() : interruption().value_or(Ending::stopped);
  }

  // Returns when the crawl has ended.
  void hold_lease() {
    cluster::Lease lease(node_);
    last_failure_.clear();
    const cluster::Lease::Run whole = lease.run();
    backdate(whole.age);
    cluster::Filters filters;
    while (!interruption() && !finished_) {
      const std::vector<Shard> shards = lease.rebalance();
      if (!shards.empty() && !lease.finished())
        log::info("This node has {} of the {} shards", shards.size(), shard_count);
      cluster::ClusterBackend backend(node_, lease.epoch(), shards, seen_options(), filters);
      Run run(settings(), backend, cookies(),
              {.began = whole.began,
               .permit = [&lease] { return lease.holds(); },
               .send = [&backend](Shard shard, std::string_view bytes) { backend.send(shard, bytes); }});
      Term term{lease, backend, run};
      serve(term);
    }
  }

  void serve(Term& term) {
    const Attachment attachment(*this, term.run);
    term.run.start_workers();
    for (;;) {
      term.lease.check();
      finished_ = term.lease.finished() && !settings().crawl.watch;
      if (finished_ || interruption() || term.lease.unbalanced()) break;
      turn(term);
    }
    wind_down(term.run, finished_ || interruption());
    // Requests refused for want of a permit must not be recorded as failures.
    term.lease.check();
    if (finished_) term.run.recorder().finish_revisit();
    term.backend.set_idle(false);
    term.run.recorder().commit();
  }

  void turn(Term& term) {
    Recorder& recorder = term.run.recorder();
    if (term.more_mail || term.mail.due()) {
      const std::vector<std::string> mail = term.backend.receive();
      for (const std::string& bytes : mail)
        each_parcel(bytes, [&](const Parcel& parcel) { term.run.accept(parcel); });
      term.more_mail = mail.size() == cluster::ClusterBackend::most_mail;
      if (!mail.empty()) term.run.record(0ms);
    }
    const bool more = recorder.tend() || term.more_mail;
    term.run.record(more ? 0ms : Run::period);
    term.lease.check();

    // A node that has run dry commits at once, since others may be waiting for its links.
    const bool idle = recorder.exhausted();
    const bool became_idle = idle && !term.backend.is_idle();
    term.backend.set_idle(idle);
    const bool draws = settings().crawl.max_pages && (became_idle || (!idle && term.allowance.due()));
    became_idle || draws ? recorder.commit() : recorder.commit_if_due();
    if (draws) draw_pages(term);
    if (idle && !settings().crawl.watch && term.finish.due()) term.lease.try_finish(Schedule::open_revisit);
    if (stats_.due()) {
      term.run.store().refresh_counts();
      refresh_stats(idle);
    }
  }

  // Straight after a commit, so that every page is either in the database's count or held by a request.
  void draw_pages(Term& term) {
    Frontier& frontier = term.run.frontier();
    const cluster::Lease::Allowance allowance = term.lease.draw_pages(
        page_limit(settings().crawl), frontier.withdraw_pages(), !frontier.load().finished);
    frontier.limit_pages(allowance.pages, allowance.last);
  }

  void refresh_stats(bool idle) {
    try {
      publish(reader_.stats(), idle);
    } catch (const postgres::Unavailable& failure) {
      log::debug("the figures are stale: {}", failure.what());
    }
  }

  cluster::Node node_;
  CrawlReader reader_;
  Every stats_{stats_period};
  bool finished_ = false;
  std::string last_failure_;  // an outage is reported once
};

}  // namespace

std::unique_ptr<Driver> make_cluster_driver(const Settings& settings) {
  return std::make_unique<ClusterDriver>(settings);
}

}  // namespace forager
