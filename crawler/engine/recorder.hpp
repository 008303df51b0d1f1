// Writes outcomes to the store. A page is marked done in the transaction that holds its links, and after its
// archive records are on disk, so a crash can repeat work and can never lose it. For the store thread.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "config/settings.hpp"
#include "crawler/engine/admission.hpp"
#include "crawler/engine/archive.hpp"
#include "crawler/engine/every.hpp"
#include "crawler/engine/feeder.hpp"
#include "crawler/engine/outcome.hpp"
#include "crawler/frontier/frontier.hpp"
#include "crawler/frontier/rules.hpp"
#include "crawler/revisit/schedule.hpp"
#include "storage/crawl/crawl_store.hpp"

namespace forager {

class Recorder {
 public:
  Recorder(const Settings& settings, CrawlStore& store, Frontier& frontier, WallTime began, Relay relay);

  // The outcomes must come in the intake's order.
  void record(std::span<Outcome> batch);
  // Does a bounded part of what no outcome asks for: filling the frontier, queueing due pages and
  // reviewing skips. Says whether there may be more.
  bool tend();
  // Whether every URL that this run can fetch has been.
  bool exhausted() const;

  // Whether the memory held for the next commit is reason enough for it.
  bool holds_much() const;
  // Commits for that reason, or if about half a second's work is at stake.
  void commit_if_due();
  void commit();
  void finish_revisit() { schedule_.finish(); }

  CrawlStats stats();

 private:
  void settle(std::span<Outcome> batch);
  void prefetch(std::span<const Outcome> batch);
  void record(Outcome& outcome, std::span<const UrlId> ids);
  void record_page(Outcome& outcome, Archive::Stored stored, const std::optional<Page>& previous,
                   std::span<const UrlId> ids);

  void record_robots(Outcome& outcome);
  void record_skip(const Task& task);
  traps::Step step_of(const Outcome& outcome);

  const Settings& settings_;
  CrawlStore& store_;
  Frontier& frontier_;
  Archive archive_;
  Rules rules_;
  Schedule schedule_;
  Feeder feeder_;
  Admission admission_;

  std::vector<Fingerprint> keys_;
  std::vector<Verdict> verdicts_;
  std::vector<UrlId> ids_;
  UrlId parent_id_ = 0;  // siblings come together, so the last parent is kept
  traps::Step parent_;

  bool none_due_ = false;
  Every availability_review_;
  Every due_check_;
  std::optional<Instant> dirty_since_;
  std::size_t uncommitted_links_ = 0;
};

}  // namespace forager
