#include "storage/crawl/crawl_reader.hpp"

#include <limits>
#include <map>

#include <fmt/core.h>

#include "base/error.hpp"
#include "storage/crawl/schema.hpp"
#include "storage/crawl/sqlite_backend.hpp"

namespace forager {
namespace {

template <typename Record>
std::optional<Record> first(std::vector<Record> records) {
  if (records.empty()) return std::nullopt;
  return std::move(records.front());
}

}  // namespace

CrawlReader::Snapshot::Snapshot(CrawlReader& reader) : source_(*reader.source_) {
  source_.query("BEGIN", {}, {});
}

CrawlReader::Snapshot::~Snapshot() {
  try {
    source_.query("ROLLBACK", {}, {});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a connection that is gone holds no snapshot.
  }
}

bool CrawlReader::exists(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(schema::database_path(folder), ignored);
}

CrawlReader::CrawlReader(const std::filesystem::path& folder) : source_(open_sqlite_source(folder)) {}

template <typename Record>
std::vector<Record> CrawlReader::select(Table table, std::string_view rest,
                                        std::initializer_list<Value> parameters) {
  static const std::string start =
      fmt::format("SELECT {} FROM {} WHERE ", column_list(table), shape_of(table).name);
  std::vector<Record> records;
  query(start + std::string(rest), parameters, [&](Row& row) {
    if (std::is_same_v<Record, Page>) row.skip(1);
    records.push_back(row.next<Record>());
  });
  return records;
}

CrawlStats CrawlReader::stats() {
  const Snapshot snapshot(*this);
  std::map<std::string, std::int64_t> totals;
  query(select_totals, {-1}, [&](Row& row) {
    std::int64_t& total = totals[row.next<std::string>()];
    total = row.next<std::int64_t>();
  });

  CrawlStats stats{.dedup = source_->dedup_stats(), .nodes = nodes()};
  each_count(stats.counts, [&](const std::string& name, std::int64_t& count) { count = totals[name]; });
  stats.fresh_filter = {totals["total.fresh.items"], totals["total.fresh.capacity"],
                        totals["total.fresh.bytes"]};
  query(select_next_due, {}, [&](Row& row) { stats.next_due = row.next<WallTime>(); });
  return stats;
}

std::vector<PageRecord> CrawlReader::pages_after(UrlId id, std::size_t limit) {
  static const std::string sql = fmt::format(
      "SELECT {}, r.url, {} FROM pages p CROSS JOIN urls u LEFT JOIN urls r ON r.id = u.referrer "
      "WHERE u.id = p.id AND p.id > $1 ORDER BY p.id LIMIT $2",
      column_list(Table::urls, "u"), column_list(std::span(shape_of(Table::pages).columns).subspan(1), "p"));
  std::vector<PageRecord> pages;
  query(sql, {id, limit}, [&](Row& row) {
    pages.push_back({row.next<UrlRecord>(), row.next<std::string>(), row.next<Page>()});
  });
  return pages;
}

std::vector<UrlRecord> CrawlReader::skipped_after(UrlId id, std::size_t limit) {
  std::vector<UrlRecord> urls;
  query(select_skipped(), {id, std::numeric_limits<UrlId>::max(), limit},
        [&](Row& row) { urls.push_back(row.next<UrlRecord>()); });
  return urls;
}

std::vector<HostRecord> CrawlReader::hosts_after(HostId id, std::size_t limit) {
  return select<HostRecord>(Table::hosts, "id > $1 ORDER BY id LIMIT $2", {id, limit});
}

std::vector<CaptureRecord> CrawlReader::captures_after(CaptureId id, std::size_t limit) {
  return select<CaptureRecord>(Table::captures, "id > $1 ORDER BY id LIMIT $2", {id, limit});
}

std::optional<UrlRecord> CrawlReader::find(std::string_view key, std::string_view site) {
  return url(source_->id_of(key, site));
}

std::optional<UrlRecord> CrawlReader::url(UrlId id) {
  return first(select<UrlRecord>(Table::urls, "id = $1", {id}));
}

std::optional<Page> CrawlReader::page(UrlId id) {
  return first(select<Page>(Table::pages, "id = $1", {id}));
}

std::optional<HostRecord> CrawlReader::host(std::string_view name) {
  return first(select<HostRecord>(Table::hosts, "name = $1 ORDER BY fetched + failed + queued DESC", {name}));
}

std::optional<CaptureRecord> CrawlReader::capture(CaptureId id) {
  return first(select<CaptureRecord>(Table::captures, "id = $1", {id}));
}

}  // namespace forager
