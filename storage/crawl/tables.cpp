#include "storage/crawl/tables.hpp"

#include <fmt/core.h>

namespace forager {

const TableShape& shape_of(Table table) {
  using enum Column::Type;
  // clang-format off
  static const std::array<TableShape, table_count> shapes{{
      {"facts", 2, {{"node", int32}, {"name", ascii}, {"value", int64}}},
      {"roots", 1, {{"root", ascii}}},
      {"hosts", 1, {{"id", int64}, {"name", ascii}, {"fetched", int64}, {"failed", int64}, {"queued", int64},
                    {"error", bytes}, {"not_before", int64}}},
      {"robots", 1, {{"origin", ascii}, {"fetched_at", int64}, {"body", bytes}}},
      {"urls", 1, {{"id", int64}, {"url", ascii}, {"kind", int16}, {"depth", int32}, {"referrer", int64},
                   {"skip", int16}, {"detail", bytes}}},
      {"queue", 2, {{"host", int64}, {"position", int64}, {"hops", int16}, {"chain", int64}, {"again", int16},
                    {"url", int64}}},
      {"pages", 1, {{"id", int64}, {"result", int16}, {"status", int32}, {"error", bytes},
                    {"content_type", bytes}, {"title", bytes}, {"location", bytes}, {"size", int64},
                    {"digest", bytes}, {"fetched_at", int64}, {"noindex", int16}, {"nofollow", int16},
                    {"truncated", int16}, {"gone", int16}, {"set_cookie", int16}, {"retry", int16},
                    {"chain", int64}, {"trail_texts", int64}, {"trail_same", int32}, {"trail_growth", int32},
                    {"trail_mirrored", int32}, {"etag", bytes}, {"last_modified", bytes}, {"text_hash", int64},
                    {"similarity", int64}, {"changed_at", int64}, {"interval", int64}, {"due_at", int64},
                    {"key", int64}, {"capture", int64}, {"body", int64}}},
      {"links", 1, {{"page", int64}, {"targets", bytes}}},
      {"captures", 1, {{"id", int64}, {"url", ascii}, {"date", int64}, {"status", int32}, {"mime", bytes},
                       {"payload_digest", ascii}, {"record_id", bytes}, {"original", int64},
                       {"archive", int64}, {"file", int32}, {"offset", int64}, {"length", int64}}},
  }};
  // clang-format on
  return shapes.at(static_cast<std::size_t>(table));
}

std::string column_list(std::span<const Column> columns, std::string_view alias) {
  std::string list;
  for (const Column& column : columns) {
    list +=
        fmt::format("{}{}{}\"{}\"", list.empty() ? "" : ", ", alias, alias.empty() ? "" : ".", column.name);
  }
  return list;
}

std::string select_skipped() {
  return fmt::format(
      "SELECT {} FROM urls INDEXED BY skipped WHERE skip != 0 AND id > $1 AND id <= $2 ORDER BY id LIMIT $3",
      column_list(Table::urls));
}

void each_count(CrawlCounts& counts, const std::function<void(const std::string&, std::int64_t&)>& visit) {
  visit("total.fetched", counts.fetched);
  visit("total.redirected", counts.redirected);
  visit("total.failed", counts.failed);
  visit("total.sitemaps", counts.sitemaps);
  visit("total.queued", counts.queued);
  visit("total.due", counts.due);
  visit("total.changed", counts.changed);
  visit("total.unchanged", counts.unchanged);
  visit("total.gone", counts.gone);
  visit("total.hosts", counts.hosts);
  visit("total.links", counts.links);
  visit("total.requests", counts.requests);
  visit("total.retries", counts.retries);
  visit("total.bytes", counts.bytes);
  visit("total.archive_bytes", counts.archive_bytes);
  for (std::size_t i = 1; i < skip_reasons; ++i) {
    visit("total.skipped." + std::string(name_of(static_cast<Skip>(i))), counts.skipped.at(i));
  }
}

}  // namespace forager
