#include "storage/crawl/crawl_reader.hpp"

#include <functional>

#include <fmt/core.h>

#include "base/error.hpp"
#include "storage/crawl/schema.hpp"
#include "storage/seen/seen_set.hpp"

namespace forager {
namespace {

using schema::Columns;

std::filesystem::path existing_database(const std::filesystem::path& folder) {
  if (!CrawlReader::exists(folder)) {
    throw Error(fmt::format("there is no crawl in {}; name its folder with -d", folder.string()));
  }
  return schema::database_path(folder);
}

template <typename Read, typename... Args>
auto all(sqlite::Database& database, const std::string& sql, Read read, const Args&... args) {
  std::vector<std::invoke_result_t<Read, Columns&>> records;
  sqlite::Statement statement = database.prepare(sql);
  for (auto rows = statement.query(args...); rows.next();) {
    Columns columns(rows);
    records.push_back(std::invoke(read, columns));
  }
  return records;
}

template <typename Record>
std::optional<Record> first(std::vector<Record> records) {
  if (records.empty()) return std::nullopt;
  return std::move(records.front());
}

}  // namespace

bool CrawlReader::exists(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(schema::database_path(folder), ignored);
}

CrawlReader::CrawlReader(const std::filesystem::path& folder)
    : database_(existing_database(folder), schema::format(), sqlite::Access::read_only) {}

std::int64_t CrawlReader::fact(std::string_view name) {
  return database_.prepare("SELECT value FROM facts WHERE name = ?").value<std::int64_t>(name).value_or(0);
}

CrawlStats CrawlReader::stats() {
  const sqlite::Transaction snapshot(database_);
  CrawlStats stats;
  schema::each_count(stats.counts, [&](const std::string& name, std::int64_t& count) { count = fact(name); });
  stats.dedup = SeenSet::read_stats(database_, schema::url_set).value_or(SeenStats{});
  stats.fresh_filter = {fact("fresh.items"), fact("fresh.capacity"), fact("fresh.bytes")};
  stats.next_due = first(all(database_, std::string(schema::select_next_due), &Columns::time));
  return stats;
}

std::vector<PageRecord> CrawlReader::pages_after(UrlId id, std::size_t limit) {
  const std::string sql = fmt::format(
      "SELECT {}, r.url, {} FROM pages p CROSS JOIN urls u ON u.id = p.id LEFT JOIN urls r ON r.id = "
      "u.referrer "
      "WHERE p.id > ? ORDER BY p.id LIMIT ?",
      schema::url_columns, schema::page_columns);
  const auto read = [](Columns& row) { return PageRecord{row.url(), row.next<std::string>(), row.page()}; };
  return all(database_, sql, read, id, limit);
}

std::vector<HostRecord> CrawlReader::hosts_after(HostId id, std::size_t limit) {
  return all(database_,
             fmt::format("SELECT {} FROM hosts WHERE id > ? ORDER BY id LIMIT ?", schema::host_columns),
             &Columns::host, id, limit);
}

std::vector<CaptureRecord> CrawlReader::captures_after(CaptureId id, std::size_t limit) {
  return all(
      database_,
      fmt::format("SELECT {} FROM captures c WHERE id > ? ORDER BY id LIMIT ?", schema::capture_columns),
      &Columns::capture, id, limit);
}

std::optional<UrlRecord> CrawlReader::find(std::string_view key) {
  const std::optional<Tag> id = SeenSet::read_tag(database_, schema::url_set, key);
  return id ? url(*id) : std::nullopt;
}

std::optional<UrlRecord> CrawlReader::url(UrlId id) {
  return first(all(database_, fmt::format("SELECT {} FROM urls u WHERE id = ?", schema::url_columns),
                   &Columns::url, id));
}

std::optional<Page> CrawlReader::page(UrlId id) {
  return first(all(database_, fmt::format("SELECT {} FROM pages p WHERE id = ?", schema::page_columns),
                   &Columns::page, id));
}

std::optional<HostRecord> CrawlReader::host(std::string_view name) {
  return first(all(database_, fmt::format("SELECT {} FROM hosts WHERE name = ?", schema::host_columns),
                   &Columns::host, name));
}

std::optional<CaptureRecord> CrawlReader::capture(CaptureId id) {
  return first(all(database_, fmt::format("SELECT {} FROM captures c WHERE id = ?", schema::capture_columns),
                   &Columns::capture, id));
}

}  // namespace forager
