#include "storage/crawl/sqlite_backend.hpp"

#include <array>
#include <map>

#include <fmt/core.h>

#include "base/error.hpp"
#include "storage/crawl/schema.hpp"
#include "storage/sqlite/database.hpp"
#include "storage/sqlite/folder_lock.hpp"

namespace forager {
namespace {

constexpr std::string_view url_set = "urls";
constexpr std::string_view payload_set = "payloads";
// Payloads are few beside URLs and seldom repeat, so their set needs no cache and little memory.
constexpr SeenOptions payload_options{.cache_bytes = 0, .table_bytes = std::size_t{4} << 20U};

constexpr std::string_view tables_1 = R"(
CREATE TABLE facts(node INTEGER, name TEXT, value INTEGER, PRIMARY KEY(node, name)) WITHOUT ROWID;
CREATE TABLE counters(id INTEGER PRIMARY KEY, last INTEGER);
CREATE TABLE roots(root TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE hosts(
  id INTEGER PRIMARY KEY, name TEXT, fetched INTEGER, failed INTEGER, queued INTEGER, error TEXT,
  not_before INTEGER);
CREATE TABLE robots(origin TEXT PRIMARY KEY, fetched_at INTEGER, body BLOB);
CREATE TABLE urls(
  id INTEGER PRIMARY KEY, url TEXT, kind INTEGER, depth INTEGER, referrer INTEGER, skip INTEGER, detail TEXT);
CREATE TABLE queue(
  host INTEGER, position INTEGER, hops INTEGER, chain INTEGER, again INTEGER, url INTEGER,
  PRIMARY KEY(host, position)) WITHOUT ROWID;
CREATE TABLE pages(
  id INTEGER PRIMARY KEY, result INTEGER, status INTEGER, error TEXT, content_type TEXT, title TEXT,
  location TEXT, size INTEGER, digest BLOB, fetched_at INTEGER,
  noindex INTEGER, nofollow INTEGER, truncated INTEGER, gone INTEGER, set_cookie INTEGER, retry INTEGER,
  chain INTEGER, trail_texts INTEGER, trail_same INTEGER, trail_growth INTEGER, trail_mirrored INTEGER,
  etag TEXT, last_modified TEXT, text_hash INTEGER, similarity INTEGER, changed_at INTEGER,
  interval INTEGER, due_at INTEGER, key INTEGER, capture INTEGER, body INTEGER);
CREATE TABLE links(page INTEGER PRIMARY KEY, targets BLOB);
CREATE TABLE captures(
  id INTEGER PRIMARY KEY, url TEXT, date INTEGER, status INTEGER, mime TEXT, payload_digest TEXT,
  record_id BLOB, original INTEGER, archive INTEGER, file INTEGER, offset INTEGER, length INTEGER);
)";

const sqlite::Format& format() {
  static const std::string version_1 = std::string(tables_1).append(crawl_indexes);
  static const sqlite::Format crawl{.application_id = 0x46'47'52'43, .steps = {version_1}};  // "FGRC"
  return crawl;
}

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(const sqlite::Rows& rows) : rows_(rows) {}

 private:
  bool is_null(int column) const override { return !rows_.get<std::optional<std::int64_t>>(column); }
  std::int64_t integer(int column) const override { return rows_.get<std::int64_t>(column); }
  std::string_view bytes(int column) const override { return Value(rows_.get<sqlite::Blob>(column)).bytes; }

  const sqlite::Rows& rows_;
};

void run(sqlite::Statement& statement, Values parameters, const RowVisitor& visit = {}) {
  int index = 0;
  for (const Value& value : parameters) {
    ++index;
    switch (value.type) {
      case Value::Type::null:
        statement.bind(index, std::nullopt);
        break;
      case Value::Type::integer:
        statement.bind(index, value.number);
        break;
      case Value::Type::text:
        statement.bind(index, value.bytes);
        break;
      case Value::Type::blob:
        statement.bind(index, std::as_bytes(std::span(value.bytes)));
        break;
    }
  }
  for (auto rows = statement.query(); rows.next();) {
    SqliteRow row(rows);
    if (visit) visit(row);
  }
}

// A connection that keeps the statements it has prepared.
struct Connection {
  void query(std::string_view sql, Values parameters, const RowVisitor& visit) {
    auto found = statements.find(sql);
    if (found == statements.end()) {
      // SQLite would number $2 and $1 in the order that they appear.
      std::string numbered(sql);
      std::ranges::replace(numbered, '$', '?');
      found = statements.emplace(sql, database.prepare(numbered)).first;
    }
    run(found->second, parameters, visit);
  }

  sqlite::Database database;
  std::map<std::string, sqlite::Statement, std::less<>> statements;
};

class SqliteBackend final : public Backend, SeenUrls {
 public:
  SqliteBackend(const std::filesystem::path& folder, const SeenOptions& options)
      : lock_(folder, schema::lock_name),
        connection_{{schema::database_path(folder), format()}},
        transaction_(std::in_place, connection_.database),
        urls_(connection_.database, url_set, options),
        payloads_(connection_.database, payload_set, payload_options) {
    // Each host has a hot page at either end of its queue, and the default of 2 MB holds too few.
    connection_.database.execute("PRAGMA cache_size = -16384");
    for (std::size_t table = 0; table < table_count; ++table) prepare(static_cast<Table>(table));
    connection_.query("SELECT id, last FROM counters", {}, [this](Row& row) {
      std::int64_t& last = counters_.at(row.next<std::size_t>());
      last = row.next<std::int64_t>();
    });
  }

  std::int64_t node() const override { return 0; }
  std::span<const ShardRange> shards() const override { return {&everything_, 1}; }
  SeenUrls& seen() override { return *this; }
  std::int64_t allocate(Counter counter, Shard /*shard*/) override { return ++last(counter); }

  CaptureId claim_payload(std::string_view digest, CaptureId capture) override {
    // Past the last tag, payloads are stored again rather than referred to.
    if (capture > max_tag) return capture;
    const std::array key{payloads_.fingerprint(digest)};
    std::array<Verdict, 1> verdict{};
    if (payloads_.add(key, verdict, Tagging::all(static_cast<Tag>(capture))) == 1) return capture;
    std::array<std::optional<Tag>, 1> tag;
    payloads_.find(key, tag);
    return tag[0].value_or(capture);
  }

  void insert(Table table, Values row) override { replace(table, row); }
  void replace(Table table, Values row) override { run(of(table).replace, row); }
  void erase(Table table, Values key) override { run(of(table).erase, key); }
  void get(Table table, Values key, const RowVisitor& visit) override { run(of(table).get, key, visit); }
  void prefetch(Table /*table*/, Values /*keys*/) override {}

  void query(std::initializer_list<Table> /*uses*/, std::string_view sql, Values parameters,
             const RowVisitor& visit) override {
    connection_.query(sql, parameters, visit);
  }

  void commit() override {
    for (SeenSet* set : {&urls_, &payloads_}) {
      set->flush();
      set->maintain();
    }
    for (std::size_t id = 0; id < counters_.size(); ++id) {
      connection_.query("REPLACE INTO counters VALUES($1, $2)", row_of(std::tie(id, counters_.at(id))), {});
    }
    transaction_->commit();
    transaction_.emplace(connection_.database);
  }

 private:
  struct TableStatements {
    sqlite::Statement replace;
    sqlite::Statement erase;
    sqlite::Statement get;
  };

  Keyer keyer() const override { return {urls_.seed(), false}; }
  void screen(std::span<const Fingerprint> keys, std::span<Verdict> verdicts) override {
    urls_.screen(keys, verdicts);
  }
  SeenStats stats() const override { return urls_.stats(); }

  void settle(std::span<const Fingerprint> keys, std::span<Verdict> verdicts, std::span<UrlId> ids) override {
    std::int64_t& id = last(Counter::url);
    if (id + std::ssize(keys) > max_tag)
      throw Error("this folder is full: it can know about 4.29 billion URLs");
    urls_.settle(keys, verdicts, Tagging::consecutive(static_cast<Tag>(id + 1)));
    std::ranges::transform(verdicts, ids.begin(),
                           [&](Verdict verdict) { return verdict == Verdict::is_new ? ++id : 0; });
  }

  void find(std::span<const Fingerprint> keys, std::span<UrlId> ids) override {
    tags_.resize(keys.size());
    urls_.find(keys, tags_);
    std::ranges::transform(tags_, ids.begin(), [](const std::optional<Tag>& tag) { return tag.value_or(0); });
  }

  std::int64_t& last(Counter counter) { return counters_.at(static_cast<std::size_t>(counter)); }
  TableStatements& of(Table table) { return tables_.at(static_cast<std::size_t>(table)); }

  void prepare(Table table) {
    const TableShape& shape = shape_of(table);
    const auto marks = [](std::size_t count) {
      std::string list = "?";
      for (std::size_t i = 1; i < count; ++i) list += ", ?";
      return list;
    };
    const std::string row =
        fmt::format("{} WHERE ({}) = ({})", shape.name, column_list(shape.key()), marks(shape.key_size));
    sqlite::Database& database = connection_.database;
    std::string replace = fmt::format("REPLACE INTO {}({}) VALUES({})", shape.name, column_list(table),
                                      marks(shape.columns.size()));
    if (table == Table::hosts) {
      // A host keeps its name, and rewriting that would dirty a page of its index for every change.
      const auto changing = std::span(shape.columns).subspan(2);
      replace += fmt::format(" ON CONFLICT(id) DO UPDATE SET ({}) = ({})", column_list(changing),
                             column_list(changing, "excluded"));
    }
    of(table) = {database.prepare(replace), database.prepare("DELETE FROM " + row),
                 database.prepare(fmt::format("SELECT {} FROM {}", column_list(table), row))};
  }

  FolderLock lock_;
  Connection connection_;
  std::optional<sqlite::Transaction> transaction_;
  std::array<TableStatements, table_count> tables_;
  SeenSet urls_;
  SeenSet payloads_;
  ShardRange everything_;
  std::array<std::int64_t, 4> counters_{};
  std::vector<std::optional<Tag>> tags_;
};

class SqliteSource final : public RowSource {
 public:
  explicit SqliteSource(const std::filesystem::path& path)
      : connection_{{path, format(), sqlite::Access::read_only}} {}

  void query(std::string_view sql, Values parameters, const RowVisitor& visit) override {
    connection_.query(sql, parameters, visit);
  }
  UrlId id_of(std::string_view key, std::string_view /*site*/) override {
    return SeenSet::read_tag(connection_.database, url_set, key).value_or(0);
  }
  SeenStats dedup_stats() override {
    return SeenSet::read_stats(connection_.database, url_set).value_or(SeenStats{});
  }
  std::vector<NodeStatus> nodes() override { return {}; }

 private:
  Connection connection_;
};

}  // namespace

std::unique_ptr<Backend> open_sqlite_backend(const std::filesystem::path& folder,
                                             const SeenOptions& options) {
  return std::make_unique<SqliteBackend>(folder, options);
}

std::unique_ptr<RowSource> open_sqlite_source(const std::filesystem::path& folder) {
  const std::filesystem::path path = schema::database_path(folder);
  if (!std::filesystem::exists(path)) {
    throw Error(fmt::format("there is no crawl in {}; name its folder with -d", folder.string()));
  }
  return std::make_unique<SqliteSource>(path);
}

}  // namespace forager
