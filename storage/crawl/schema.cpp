#include "storage/crawl/schema.hpp"

#include <algorithm>

namespace forager::schema {
namespace {

constexpr std::string_view version_1 = R"(
CREATE TABLE facts(name TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE roots(root TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE hosts(
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
  fetched INTEGER DEFAULT 0, failed INTEGER DEFAULT 0, queued INTEGER DEFAULT 0,
  error TEXT DEFAULT '', not_before INTEGER DEFAULT 0);

CREATE TABLE robots(origin TEXT NOT NULL UNIQUE, fetched_at INTEGER, body BLOB);

CREATE TABLE urls(
  id INTEGER PRIMARY KEY, url TEXT, kind INTEGER, depth INTEGER, referrer INTEGER, skip INTEGER, detail TEXT);
CREATE INDEX skipped ON urls(id) WHERE skip != 0;

CREATE TABLE queue(
  host INTEGER, position INTEGER, url INTEGER, hops INTEGER, chain INTEGER, again INTEGER,
  PRIMARY KEY(host, position)) WITHOUT ROWID;

CREATE TABLE pages(
  id INTEGER PRIMARY KEY, result INTEGER, status INTEGER, error TEXT, content_type TEXT, title TEXT,
  location TEXT, size INTEGER, digest BLOB, fetched_at INTEGER,
  noindex INTEGER, nofollow INTEGER, truncated INTEGER, gone INTEGER, set_cookie INTEGER, retry INTEGER,
  chain INTEGER, trail_texts INTEGER, trail_same INTEGER, trail_growth INTEGER, trail_mirrored INTEGER,
  etag TEXT, last_modified TEXT, text_hash INTEGER, similarity INTEGER, changed_at INTEGER,
  interval INTEGER, due_at INTEGER, key INTEGER, capture INTEGER, body INTEGER);
CREATE INDEX schedule ON pages(due_at, key) WHERE due_at IS NOT NULL;
CREATE INDEX retries ON pages(id) WHERE retry;

CREATE TABLE links(page INTEGER PRIMARY KEY, targets BLOB);

CREATE TABLE captures(
  id INTEGER PRIMARY KEY, url TEXT, date INTEGER, status INTEGER, mime TEXT, payload_digest TEXT,
  record_id BLOB, original INTEGER, file INTEGER, offset INTEGER, length INTEGER);
)";

}  // namespace

const sqlite::Format& format() {
  static const sqlite::Format crawl{.application_id = 0x46'47'52'43, .steps = {version_1}};  // "FGRC"
  return crawl;
}

template <typename... Fields>
void Columns::read(Fields&... fields) {
  const auto read_one = [this]<typename T>(T& field) {
    if constexpr (std::is_same_v<T, WallTime> || std::is_same_v<T, Duration>) {
      field = T(Duration(next<std::int64_t>()));
    } else if constexpr (std::is_same_v<T, std::optional<WallTime>>) {
      if (const auto value = next<std::optional<std::int64_t>>()) field = WallTime(Duration(*value));
    } else if constexpr (std::is_same_v<T, Digest>) {
      const auto blob = next<sqlite::Blob>();
      std::copy_n(blob.begin(), std::min(blob.size(), field.size()), field.begin());
    } else {
      field = next<T>();
    }
  };
  (read_one(fields), ...);
}

UrlRecord Columns::url() {
  UrlRecord u;
  read(u.id, u.url, u.kind, u.depth, u.referrer, u.skip, u.detail);
  return u;
}

Page Columns::page() {
  Page p;
  read(p.result, p.status, p.error, p.content_type, p.title, p.location, p.size, p.digest, p.fetched_at,
       p.noindex, p.nofollow, p.truncated, p.gone, p.set_cookie, p.retry, p.chain, p.trail.texts,
       p.trail.same, p.trail.growth, p.trail.mirrored, p.etag, p.last_modified, p.text_hash, p.similarity,
       p.changed_at, p.interval, p.due_at, p.key, p.capture, p.body);
  return p;
}

CaptureRecord Columns::capture() {
  CaptureRecord c;
  read(c.id, c.url, c.date, c.status, c.mime, c.payload_digest, c.record_id, c.original, c.file, c.offset,
       c.length);
  return c;
}

HostRecord Columns::host() {
  HostRecord h;
  read(h.id, h.name, h.fetched, h.failed, h.queued, h.error, h.not_before);
  return h;
}

void each_count(CrawlCounts& counts, const std::function<void(const std::string&, std::int64_t&)>& visit) {
  visit("fetched", counts.fetched);
  visit("redirected", counts.redirected);
  visit("failed", counts.failed);
  visit("sitemaps", counts.sitemaps);
  visit("queued", counts.queued);
  visit("due", counts.due);
  visit("changed", counts.changed);
  visit("unchanged", counts.unchanged);
  visit("gone", counts.gone);
  visit("hosts", counts.hosts);
  visit("links", counts.links);
  visit("requests", counts.requests);
  visit("retries", counts.retries);
  visit("bytes", counts.bytes);
  visit("archive_bytes", counts.archive_bytes);
  for (std::size_t i = 1; i < skip_reasons; ++i) {
    visit("skipped." + std::string(name_of(static_cast<Skip>(i))), counts.skipped.at(i));
  }
}

}  // namespace forager::schema
