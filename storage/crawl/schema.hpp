// The tables of crawl.db, and how their rows become records. Shared by the store and its readers.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "storage/crawl/records.hpp"
#include "storage/sqlite/database.hpp"

namespace forager::schema {

const sqlite::Format& format();

inline std::filesystem::path database_path(const std::filesystem::path& folder) {
  return folder / "crawl.db";
}

inline std::filesystem::path archive_path(const std::filesystem::path& folder) {
  return folder / "warc";
}

// The seen-sets in crawl.db. Their tags are ids in `urls` and `captures`.
inline constexpr std::string_view url_set = "urls";
inline constexpr std::string_view payload_set = "payloads";

// A URL that only nofollow pages link to is kept under this key, so that its own key stays new.
inline std::string nofollow_key(std::string_view key) {
  return "nofollow " + std::string(key);
}

// Times are stored as milliseconds since 1970.
inline std::int64_t stored(WallTime time) {
  return time.time_since_epoch().count();
}

// Reads a row's columns from left to right. Each record takes the columns of its list below.
class Columns {
 public:
  explicit Columns(const sqlite::Rows& rows) : rows_(rows) {}

  template <typename T>
  T next() {
    return rows_.get<T>(index_++);
  }
  WallTime time() { return WallTime(Duration(next<std::int64_t>())); }

  UrlRecord url();
  Page page();
  CaptureRecord capture();
  HostRecord host();

 private:
  template <typename... Fields>
  void read(Fields&... fields);

  const sqlite::Rows& rows_;
  int index_ = 0;
};

inline constexpr std::string_view url_columns = "u.id, u.url, u.kind, u.depth, u.referrer, u.skip, u.detail";
inline constexpr std::string_view page_columns =
    "p.result, p.status, p.error, p.content_type, p.title, p.location, p.size, p.digest, p.fetched_at, "
    "p.noindex, p.nofollow, p.truncated, p.gone, p.set_cookie, p.retry, p.chain, p.trail_texts, "
    "p.trail_same, p.trail_growth, p.trail_mirrored, p.etag, p.last_modified, p.text_hash, p.similarity, "
    "p.changed_at, p.interval, p.due_at, p.key, p.capture, p.body";
inline constexpr std::string_view capture_columns =
    "c.id, c.url, c.date, c.status, c.mime, c.payload_digest, c.record_id, c.original, c.file, c.offset, "
    "c.length";
inline constexpr std::string_view host_columns = "id, name, fetched, failed, queued, error, not_before";

inline constexpr std::string_view select_next_due =
    "SELECT due_at FROM pages WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1";

// Calls `visit` with each counter and its name in the `facts` table.
void each_count(CrawlCounts& counts, const std::function<void(const std::string&, std::int64_t&)>& visit);

}  // namespace forager::schema
