// Reads a crawl's folder as of its last commit, from any process, while the crawl runs or after it.
// No call leaves a read open, so a slow caller never holds back the log's checkpoints. A reader belongs
// to one thread at a time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/crawl/records.hpp"
#include "storage/seen/seen_stats.hpp"
#include "storage/sqlite/database.hpp"

namespace forager {

// The counting filter of fresh pages, as the crawl last had it.
struct FreshFilterStats {
  std::int64_t items = 0;
  std::int64_t capacity = 0;
  std::int64_t bytes = 0;
};

struct CrawlStats {
  CrawlCounts counts;
  SeenStats dedup;
  FreshFilterStats fresh_filter;
  std::optional<WallTime> next_due;
};

struct PageRecord {
  UrlRecord url;
  std::string referrer;  // empty for a seed
  Page page;
};

class CrawlReader {
 public:
  static bool exists(const std::filesystem::path& folder);

  // Throws Error if the folder holds no crawl.
  explicit CrawlReader(const std::filesystem::path& folder);

  CrawlStats stats();
  // The id in the names of the crawl's WARC files, which lie in schema::archive_path().
  std::uint64_t archive_id() { return static_cast<std::uint64_t>(fact("archive.id")); }

  // Lists run in order of id, which is the order of discovery. Start after 0, and go on after the last
  // id returned until the list is empty.
  std::vector<PageRecord> pages_after(UrlId id, std::size_t limit);
  std::vector<HostRecord> hosts_after(HostId id, std::size_t limit);
  std::vector<CaptureRecord> captures_after(CaptureId id, std::size_t limit);

  // By the URL's dedup key.
  std::optional<UrlRecord> find(std::string_view key);
  std::optional<UrlRecord> url(UrlId id);
  std::optional<Page> page(UrlId id);
  std::optional<HostRecord> host(std::string_view name);
  std::optional<CaptureRecord> capture(CaptureId id);

  // For queries of one's own against schema.hpp.
  sqlite::Database& database() { return database_; }

 private:
  std::int64_t fact(std::string_view name);

  sqlite::Database database_;
};

}  // namespace forager
