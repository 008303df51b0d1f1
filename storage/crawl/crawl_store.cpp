#include "storage/crawl/crawl_store.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/error.hpp"
#include "storage/crawl/schema.hpp"

namespace forager {
namespace {

using schema::Columns;
using schema::stored;
using sqlite::Statement;

constexpr std::size_t most_cached_hosts = 50'000;

// Payloads are few beside URLs and seldom repeat, so their set needs no cache and little memory.
constexpr SeenOptions payload_options{.cache_bytes = 0, .table_bytes = std::size_t{4} << 20U};

std::vector<UrlRecord> read_urls(sqlite::Rows rows) {
  std::vector<UrlRecord> urls;
  while (rows.next()) urls.push_back(Columns(rows).url());
  return urls;
}

}  // namespace

struct CrawlStore::Statements {
  sqlite::Database& database;

  template <typename... Args>
  Statement sql(fmt::format_string<Args...> text, Args&&... args) {
    return database.prepare(fmt::format(text, std::forward<Args>(args)...));
  }

  Statement fact = sql("SELECT value FROM facts WHERE name = ?");
  Statement set_fact = sql("REPLACE INTO facts VALUES(?, ?)");

  Statement add_root = sql("INSERT OR IGNORE INTO roots VALUES(?)");
  Statement has_root = sql("SELECT 1 FROM roots WHERE root = ?");
  Statement roots_from = sql("SELECT root FROM roots WHERE root >= ? ORDER BY root");

  Statement add_url = sql("INSERT INTO urls VALUES(?, ?, ?, ?, ?, ?, ?)");
  Statement url = sql("SELECT {} FROM urls u WHERE id = ?", schema::url_columns);
  Statement update_url = sql("REPLACE INTO urls VALUES(?, ?, ?, ?, ?, ?, ?)");
  Statement remove_url = sql("DELETE FROM urls WHERE id = ?");
  Statement skipped =
      sql("SELECT {} FROM urls u INDEXED BY skipped WHERE skip != 0 AND id > ? ORDER BY id LIMIT ?",
          schema::url_columns);
  Statement seeds =
      sql("SELECT {} FROM urls u WHERE kind IN (?, ?) AND id > ? ORDER BY id LIMIT ?", schema::url_columns);

  Statement host_id = sql("SELECT id FROM hosts WHERE name = ?");
  Statement add_host = sql("INSERT INTO hosts(name) VALUES(?)");
  Statement host = sql("SELECT {} FROM hosts WHERE id = ?", schema::host_columns);
  Statement hosts_with_queue = sql("SELECT id FROM hosts WHERE queued > 0");
  Statement change_host =
      sql("UPDATE hosts SET fetched = fetched + ?, failed = failed + ?, queued = queued + ? WHERE id = ?");
  Statement set_host_error = sql("UPDATE hosts SET error = ? WHERE id = ?");
  Statement set_not_before = sql("UPDATE hosts SET not_before = ? WHERE id = ?");

  Statement robots = sql("SELECT fetched_at, body FROM robots WHERE origin = ?");
  Statement put_robots = sql("REPLACE INTO robots VALUES(?, ?, ?)");
  Statement forget_robots = sql("DELETE FROM robots WHERE origin = ?");
  Statement forget_old_robots = sql("DELETE FROM robots WHERE fetched_at < ?");

  Statement enqueue = sql("INSERT INTO queue VALUES(?, ?, ?, ?, ?, ?)");
  Statement dequeue = sql("DELETE FROM queue WHERE host = ? AND position = ?");
  Statement queued =
      sql("SELECT {}, q.position, q.hops, q.chain, q.again FROM queue q CROSS JOIN urls u ON u.id = q.url "
          "WHERE q.host = ? AND q.position > ? ORDER BY q.position LIMIT ?",
          schema::url_columns);

  Statement page = sql("SELECT {} FROM pages p WHERE id = ?", schema::page_columns);
  Statement put_page =
      sql("REPLACE INTO pages VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
          "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  Statement unschedule = sql("UPDATE pages SET due_at = NULL WHERE id = ?");
  Statement make_due = sql("UPDATE pages NOT INDEXED SET due_at = ?2 WHERE fetched_at < ?1 AND due_at > ?2");
  Statement make_retries_due =
      sql("UPDATE pages INDEXED BY retries SET due_at = ?1 WHERE retry AND due_at > ?1");
  Statement due = sql("SELECT id FROM pages WHERE due_at <= ? ORDER BY due_at LIMIT ?");
  Statement next_due = database.prepare(schema::select_next_due);
  Statement scheduled_keys = sql("SELECT key FROM pages INDEXED BY schedule WHERE due_at IS NOT NULL");

  Statement put_links = sql("REPLACE INTO links VALUES(?, ?)");
  Statement links = sql("SELECT targets FROM links WHERE page = ?");

  Statement add_capture = sql("INSERT INTO captures VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  Statement capture = sql("SELECT {} FROM captures c WHERE id = ?", schema::capture_columns);
};

CrawlStore::CrawlStore(const std::filesystem::path& folder, const SeenOptions& seen_options)
    : lock_(folder, "crawl.lock"),
      database_(schema::database_path(folder), schema::format()),
      transaction_(std::in_place, database_),
      sql_(std::make_unique<Statements>(Statements{database_})),
      seen_(database_, schema::url_set, seen_options),
      payloads_(database_, schema::payload_set, payload_options),
      next_url_(static_cast<UrlId>(fact("last_url") + 1)),
      last_position_(fact("last_position")),
      last_capture_(fact("last_capture")) {
  schema::each_count(counts_, [this](const std::string& name, std::int64_t& count) { count = fact(name); });
}

CrawlStore::~CrawlStore() = default;

void CrawlStore::commit() {
  for (SeenSet* set : {&seen_, &payloads_}) {
    set->flush();
    set->maintain();
  }
  for (const auto& [id, change] : host_changes_) {
    sql_->change_host.run(change.fetched, change.failed, change.queued, id);
  }
  host_changes_.clear();
  schema::each_count(counts_,
                     [this](const std::string& name, std::int64_t& count) { set_fact(name, count); });
  set_fact("last_url", next_url_ - 1);
  set_fact("last_position", last_position_);
  set_fact("last_capture", last_capture_);
  transaction_->commit();
  transaction_.emplace(database_);
}

void CrawlStore::claim_url_ids(std::size_t count) {
  if (count > max_tag - next_url_) throw Error("this folder is full: it can know about 4.29 billion URLs");
  next_url_ += static_cast<UrlId>(count);
}

std::int64_t CrawlStore::fact(std::string_view name) {
  return sql_->fact.value<std::int64_t>(name).value_or(0);
}

void CrawlStore::set_fact(std::string_view name, std::int64_t value) {
  sql_->set_fact.run(name, value);
}

bool CrawlStore::add_root(std::string_view root) {
  sql_->add_root.run(root);
  return database_.changes() > 0;
}

bool CrawlStore::has_root(std::string_view root) {
  return sql_->has_root.query(root).next();
}

void CrawlStore::each_root(std::string_view prefix, const std::function<void(std::string_view)>& visit) {
  for (auto rows = sql_->roots_from.query(prefix); rows.next();) {
    const auto root = rows.get<std::string_view>(0);
    if (!root.starts_with(prefix)) break;
    visit(root.substr(prefix.size()));
  }
}

void CrawlStore::count_skip(Skip skip, int sign) {
  if (skip != Skip::none) counts_.of(skip) += sign;
}

void CrawlStore::add_url(const UrlRecord& url) {
  sql_->add_url.run(url.id, url.url, url.kind, url.depth, url.referrer, url.skip, url.detail);
  count_skip(url.skip, 1);
}

std::optional<UrlRecord> CrawlStore::url(UrlId id) {
  auto rows = sql_->url.query(id);
  if (!rows.next()) return std::nullopt;
  return Columns(rows).url();
}

void CrawlStore::update_url(const UrlRecord& url, Skip was) {
  sql_->update_url.run(url.id, url.url, url.kind, url.depth, url.referrer, url.skip, url.detail);
  count_skip(was, -1);
  count_skip(url.skip, 1);
}

void CrawlStore::set_skip(UrlRecord& url, Skip skip, std::string_view detail) {
  if (url.skip == skip && url.detail == detail) return;
  url.detail = detail;
  const Skip was = std::exchange(url.skip, skip);
  update_url(url, was);
}

void CrawlStore::remove_url(const UrlRecord& url) {
  sql_->remove_url.run(url.id);
  count_skip(url.skip, -1);
}

std::vector<UrlRecord> CrawlStore::skipped_after(UrlId id, std::size_t limit) {
  return read_urls(sql_->skipped.query(id, limit));
}

std::vector<UrlRecord> CrawlStore::seeds_after(UrlId id, std::size_t limit) {
  return read_urls(sql_->seeds.query(Kind::seed, Kind::bare_seed, id, limit));
}

HostId CrawlStore::host_id(std::string_view name) {
  if (host_ids_.size() >= most_cached_hosts) host_ids_.clear();
  const auto [entry, uncached] = host_ids_.try_emplace(std::string(name));
  if (uncached) entry->second = sql_->host_id.value<HostId>(name).value_or(0);
  if (entry->second == 0) {
    sql_->add_host.run(name);
    entry->second = static_cast<HostId>(database_.last_id());
    ++counts_.hosts;
  }
  return entry->second;
}

HostRecord CrawlStore::host(HostId id) {
  auto rows = sql_->host.query(id);
  if (!rows.next()) throw Error(fmt::format("crawl.db is damaged: host {} is missing", id));
  return Columns(rows).host();
}

void CrawlStore::each_host_with_queue(const std::function<void(HostId)>& visit) {
  for (auto rows = sql_->hosts_with_queue.query(); rows.next();) visit(rows.get<HostId>(0));
}

void CrawlStore::set_host_error(HostId id, std::string_view error) {
  sql_->set_host_error.run(error, id);
}

void CrawlStore::set_host_not_before(HostId id, WallTime time) {
  sql_->set_not_before.run(stored(time), id);
}

std::optional<RobotsRecord> CrawlStore::robots(std::string_view origin) {
  auto rows = sql_->robots.query(origin);
  if (!rows.next()) return std::nullopt;
  Columns columns(rows);
  return RobotsRecord{columns.time(), columns.next<std::string>()};
}

void CrawlStore::put_robots(std::string_view origin, const RobotsRecord& robots) {
  sql_->put_robots.run(origin, stored(robots.fetched_at), std::as_bytes(std::span(robots.body)));
}

void CrawlStore::forget_robots(std::string_view origin) {
  sql_->forget_robots.run(origin);
}

void CrawlStore::forget_robots_before(WallTime time) {
  sql_->forget_old_robots.run(stored(time));
}

void CrawlStore::enqueue(HostId host, UrlId url, QueueEntry& entry) {
  ++last_position_;
  entry.position = entry.hops > 0 ? -last_position_ : last_position_;
  sql_->enqueue.run(host, entry.position, url, entry.hops, entry.chain, entry.again);
  ++host_changes_[host].queued;
  ++counts_.queued;
  counts_.due += entry.again;
}

void CrawlStore::dequeue(HostId host, const QueueEntry& entry) {
  sql_->dequeue.run(host, entry.position);
  --host_changes_[host].queued;
  --counts_.queued;
  counts_.due -= entry.again;
}

std::vector<QueuedUrl> CrawlStore::queued_after(HostId host, std::int64_t position, std::size_t limit) {
  std::vector<QueuedUrl> queued;
  for (auto rows = sql_->queued.query(host, position, limit); rows.next();) {
    Columns row(rows);
    queued.push_back(
        {row.url(),
         {row.next<std::int64_t>(), row.next<std::uint32_t>(), row.next<UrlId>(), row.next<bool>()}});
  }
  return queued;
}

std::optional<Page> CrawlStore::page(UrlId id) {
  auto rows = sql_->page.query(id);
  if (!rows.next()) return std::nullopt;
  return Columns(rows).page();
}

void CrawlStore::count_page(HostId host, const Page& page, int sign) {
  counts_.of(page.result) += sign;
  if (page.gone) counts_.gone += sign;
  if (page.result == Result::fetched) host_changes_[host].fetched += sign;
  if (page.result == Result::failed) host_changes_[host].failed += sign;
}

void CrawlStore::put_page(HostId host, UrlId id, const Page& page, const Page* previous) {
  const auto due_at = page.due_at ? std::optional(stored(*page.due_at)) : std::nullopt;
  sql_->put_page.run(id, page.result, page.status, page.error, page.content_type, page.title, page.location,
                     page.size, sqlite::Blob(page.digest), stored(page.fetched_at), page.noindex,
                     page.nofollow, page.truncated, page.gone, page.set_cookie, page.retry, page.chain,
                     page.trail.texts, page.trail.same, page.trail.growth, page.trail.mirrored, page.etag,
                     page.last_modified, page.text_hash, page.similarity, stored(page.changed_at),
                     page.interval.count(), due_at, page.key, page.capture, page.body);
  if (previous != nullptr) count_page(host, *previous, -1);
  count_page(host, page, 1);
}

void CrawlStore::unschedule(UrlId id) {
  sql_->unschedule.run(id);
}

void CrawlStore::make_due(WallTime time, WallTime due_at) {
  sql_->make_due.run(stored(time), stored(due_at));
}

void CrawlStore::make_retries_due(WallTime due_at) {
  sql_->make_retries_due.run(stored(due_at));
}

std::vector<UrlId> CrawlStore::due_by(WallTime time, std::size_t limit) {
  std::vector<UrlId> due;
  for (auto rows = sql_->due.query(stored(time), limit); rows.next();) {
    due.push_back(rows.get<UrlId>(0));
  }
  return due;
}

std::optional<WallTime> CrawlStore::next_due() {
  auto rows = sql_->next_due.query();
  if (!rows.next()) return std::nullopt;
  return Columns(rows).time();
}

void CrawlStore::each_scheduled_key(const std::function<void(std::uint64_t)>& visit) {
  for (auto rows = sql_->scheduled_keys.query(); rows.next();) visit(rows.get<std::uint64_t>(0));
}

void CrawlStore::put_links(UrlId page, std::span<const Fingerprint> targets) {
  sql_->put_links.run(page, std::as_bytes(targets));
}

std::vector<Fingerprint> CrawlStore::links(UrlId page) {
  auto rows = sql_->links.query(page);
  if (!rows.next()) return {};
  const auto blob = rows.get<sqlite::Blob>(0);
  std::vector<Fingerprint> targets(blob.size() / sizeof(Fingerprint));
  const auto bytes = std::as_writable_bytes(std::span(targets));
  std::ranges::copy(blob.first(bytes.size()), bytes.begin());
  return targets;
}

CaptureId CrawlStore::add_capture(const CaptureRecord& capture) {
  sql_->add_capture.run(++last_capture_, capture.url, stored(capture.date), capture.status, capture.mime,
                        capture.payload_digest, sqlite::Blob(capture.record_id), capture.original,
                        capture.file, capture.offset, capture.length);
  return last_capture_;
}

CaptureRecord CrawlStore::capture(CaptureId id) {
  auto rows = sql_->capture.query(id);
  if (!rows.next()) throw Error(fmt::format("crawl.db is damaged: capture {} is missing", id));
  return Columns(rows).capture();
}

std::optional<CaptureId> CrawlStore::claim_payload(std::string_view digest) {
  // Past the last tag, payloads are stored again rather than referred to.
  if (last_capture_ >= max_tag) return std::nullopt;
  const std::array key{payloads_.fingerprint(digest)};
  std::array<Verdict, 1> verdict{};
  if (payloads_.add(key, verdict, Tagging::all(static_cast<Tag>(last_capture_ + 1))) == 1)
    return std::nullopt;
  std::array<std::optional<Tag>, 1> tag;
  payloads_.find(key, tag);
  return tag[0];
}

}  // namespace forager
