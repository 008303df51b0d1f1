#include "crawler/export/source.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.hpp"

namespace forager::exporting {

void each_page(CrawlReader& crawl, const Filter& filter, const std::function<void(PageRecord&)>& visit) {
  for (UrlId last = 0;;) {
    std::vector<PageRecord> batch = crawl.pages_after(last, batch_rows);
    if (batch.empty()) return;
    last = batch.back().url.id;
    for (PageRecord& record : batch) {
      if (filter.admits(record.url.url, record.page.status, record.page.changed_at)) visit(record);
    }
  }
}

void add_bodies(CrawlReader& crawl, Duplicates& duplicates) {
  sqlite::Statement select = crawl.database().prepare(
      "SELECT id, digest, similarity, result = ? AND size > 0 AND NOT truncated FROM pages WHERE id > ? "
      "ORDER BY id LIMIT ?");
  for (UrlId last = 0, before = 1; std::exchange(before, last) != last;) {
    for (auto rows = select.query(Result::fetched, last, batch_rows); rows.next();) {
      const auto [id, bytes, similarity, wanted] = rows.as<UrlId, sqlite::Blob, std::uint64_t, bool>();
      last = id;
      Digest digest{};
      std::copy_n(bytes.begin(), std::min(bytes.size(), digest.size()), digest.begin());
      if (wanted) duplicates.add(id, digest, similarity);
    }
  }
}

void require_archive(CrawlReader& crawl, std::string_view purpose) {
  if (crawl.stats().counts.fetched > 0 && crawl.captures_after(0, 1).empty()) {
    throw Error(fmt::format("{} needs the archive, and this crawl was run with --no-bodies", purpose));
  }
}

}  // namespace forager::exporting
