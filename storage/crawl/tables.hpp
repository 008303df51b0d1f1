// A crawl's tables, as both stores have them, and the columns that hold each record. docs/files.md says
// what they mean.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "storage/crawl/records.hpp"
#include "storage/crawl/rows.hpp"

namespace forager {

enum class Table : std::uint8_t { facts, roots, hosts, robots, urls, queue, pages, links, captures };
inline constexpr std::size_t table_count = static_cast<std::size_t>(Table::captures) + 1;

struct Column {
  // `ascii` is text of our own making. `bytes` come from the web, and may be anything.
  enum Type : std::uint8_t { int16, int32, int64, ascii, bytes };

  std::string_view name;
  Type type;
};

struct TableShape {
  std::string_view name;
  std::size_t key_size;  // the leading columns that are its primary key
  std::vector<Column> columns;

  std::span<const Column> key() const { return std::span(columns).first(key_size); }
};

const TableShape& shape_of(Table table);

// `"a", "b"`, or with an alias `t."a", t."b"`.
std::string column_list(std::span<const Column> columns, std::string_view alias = "");
inline std::string column_list(Table table, std::string_view alias = "") {
  return column_list(shape_of(table).columns, alias);
}

// Each record's fields in the order of its table's columns. Those without an id follow their table's key.

template <typename T, typename Record>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Record>;

auto fields(MaybeConst<HostRecord> auto& h) {
  return std::tie(h.id, h.name, h.fetched, h.failed, h.queued, h.error, h.not_before);
}

auto fields(MaybeConst<RobotsRecord> auto& r) {
  return std::tie(r.fetched_at, r.body);
}

auto fields(MaybeConst<UrlRecord> auto& u) {
  return std::tie(u.id, u.url, u.kind, u.depth, u.referrer, u.skip, u.detail);
}

auto fields(MaybeConst<QueueEntry> auto& q) {
  return std::tie(q.position, q.hops, q.chain, q.again);
}

auto fields(MaybeConst<Page> auto& p) {
  return std::tie(p.result, p.status, p.error, p.content_type, p.title, p.location, p.size, p.digest,
                  p.fetched_at, p.noindex, p.nofollow, p.truncated, p.gone, p.set_cookie, p.retry, p.chain,
                  p.trail.texts, p.trail.same, p.trail.growth, p.trail.mirrored, p.etag, p.last_modified,
                  p.text_hash, p.similarity, p.changed_at, p.interval, p.due_at, p.key, p.capture, p.body);
}

auto fields(MaybeConst<CaptureRecord> auto& c) {
  return std::tie(c.id, c.url, c.date, c.status, c.mime, c.payload_digest, c.record_id, c.original, c.archive,
                  c.file, c.offset, c.length);
}

// The values of a row, from any number of tuples.
auto row_of(const auto&... tuples) {
  return std::apply([](const auto&... field) { return std::array{Value(field)...}; },
                    std::tuple_cat(tuples...));
}

// Calls `visit` with each counter and its name in `facts`.
void each_count(CrawlCounts& counts, const std::function<void(const std::string&, std::int64_t&)>& visit);

// The indexes, in SQL that both stores accept.
inline constexpr std::string_view crawl_indexes = R"(
CREATE INDEX host_names ON hosts(name);
CREATE INDEX skipped ON urls(id) WHERE skip != 0;
CREATE INDEX schedule ON pages(due_at, key) WHERE due_at IS NOT NULL;
CREATE INDEX retries ON pages(id) WHERE retry != 0;
)";

// Queries that the store and the reader share. SQLite needs its INDEXED BY, and PostgreSQL never sees it.
std::string select_skipped();  // ids above $1 and up to $2, at most $3
inline constexpr std::string_view select_next_due =
    "SELECT due_at FROM pages WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1";
inline constexpr std::string_view select_totals =
    "SELECT name, CAST(sum(value) AS bigint) FROM facts WHERE node != $1 AND name LIKE 'total.%' GROUP BY "
    "name";

}  // namespace forager
