// The writing side of a crawl's folder: crawl.db, with the seen-sets inside it.
//
// A transaction is always open. Reads see earlier writes, and a crash undoes everything since the last
// commit(), seen-sets included. The store keeps counts() and the hosts' totals in step with its rows.
// It belongs to one thread at a time, and a second store on the same folder is refused.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "storage/crawl/records.hpp"
#include "storage/seen/seen_set.hpp"
#include "storage/sqlite/database.hpp"
#include "storage/sqlite/folder_lock.hpp"

namespace forager {

struct QueuedUrl {
  UrlRecord url;
  QueueEntry entry;
};

class CrawlStore {
 public:
  CrawlStore(const std::filesystem::path& folder, const SeenOptions& seen_options);
  ~CrawlStore();

  void commit();

  // Its tags are URL ids: new keys are tagged from next_url_id(), and then claim_url_ids() is called.
  SeenSet& seen() { return seen_; }
  UrlId next_url_id() const { return next_url_; }
  void claim_url_ids(std::size_t count);

  CrawlCounts& counts() { return counts_; }

  // Small named values. A missing one reads as zero.
  std::int64_t fact(std::string_view name);
  void set_fact(std::string_view name, std::int64_t value);

  // Roots are what the seeds bring into scope. Says whether the root was new.
  bool add_root(std::string_view root);
  bool has_root(std::string_view root);
  void each_root(std::string_view prefix, const std::function<void(std::string_view)>& visit);

  void add_url(const UrlRecord& url);
  std::optional<UrlRecord> url(UrlId id);
  // Rewrites the URL's row, whose skip until now was `was`.
  void update_url(const UrlRecord& url, Skip was);
  void set_skip(UrlRecord& url, Skip skip, std::string_view detail);
  void remove_url(const UrlRecord& url);
  std::vector<UrlRecord> skipped_after(UrlId id, std::size_t limit);
  std::vector<UrlRecord> seeds_after(UrlId id, std::size_t limit);

  // Creates the host on first sight.
  HostId host_id(std::string_view name);
  HostRecord host(HostId id);
  void each_host_with_queue(const std::function<void(HostId)>& visit);
  void set_host_error(HostId id, std::string_view error);
  void set_host_not_before(HostId id, WallTime time);

  std::optional<RobotsRecord> robots(std::string_view origin);
  void put_robots(std::string_view origin, const RobotsRecord& robots);
  void forget_robots(std::string_view origin);
  void forget_robots_before(WallTime time);

  // Gives the entry its position: behind all others, or ahead of them if a redirect led to the URL.
  void enqueue(HostId host, UrlId url, QueueEntry& entry);
  void dequeue(HostId host, const QueueEntry& entry);
  std::vector<QueuedUrl> queued_after(HostId host, std::int64_t position, std::size_t limit);

  std::optional<Page> page(UrlId id);
  // `previous` is the page that this one replaces, if any.
  void put_page(HostId host, UrlId id, const Page& page, const Page* previous);
  void unschedule(UrlId id);
  // Brings forward to `due_at` every scheduled page fetched before `time`.
  void make_due(WallTime time, WallTime due_at);
  void make_retries_due(WallTime due_at);
  std::vector<UrlId> due_by(WallTime time, std::size_t limit);
  std::optional<WallTime> next_due();
  void each_scheduled_key(const std::function<void(std::uint64_t)>& visit);

  // The URLs that a page links to. Kept only under a depth limit, to pass on a shorter path.
  void put_links(UrlId page, std::span<const Fingerprint> targets);
  std::vector<Fingerprint> links(UrlId page);

  CaptureId add_capture(const CaptureRecord& capture);
  CaptureRecord capture(CaptureId id);
  // The capture that holds this payload. If there is none, the next one added becomes that capture.
  std::optional<CaptureId> claim_payload(std::string_view digest);

 private:
  struct Statements;
  struct HostChange {
    std::int64_t fetched = 0;
    std::int64_t failed = 0;
    std::int64_t queued = 0;
  };

  void count_page(HostId host, const Page& page, int sign);
  void count_skip(Skip skip, int sign);

  FolderLock lock_;
  sqlite::Database database_;
  std::optional<sqlite::Transaction> transaction_;
  std::unique_ptr<Statements> sql_;
  SeenSet seen_;
  SeenSet payloads_;
  CrawlCounts counts_;
  UrlId next_url_;
  std::int64_t last_position_;
  CaptureId last_capture_;
  std::unordered_map<std::string, HostId> host_ids_;  // a bounded cache
  std::unordered_map<HostId, HostChange> host_changes_;
};

}  // namespace forager
