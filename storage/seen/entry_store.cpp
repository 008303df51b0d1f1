#include "storage/seen/entry_store.hpp"

#include <algorithm>

#include "storage/seen/catalog.hpp"

namespace forager::seen {
namespace {

// Bounds the memory that SQLite needs to write or read one journal row.
constexpr std::size_t row_entries = 4096;

// Visits the journal's rows, oldest first.
void replay(sqlite::Database& database, std::int64_t set_id,
            const std::function<void(std::span<const Entry>, bool revises)>& visit) {
  sqlite::Statement select =
      database.prepare("SELECT entries, revises FROM seen_journal WHERE set_id = ? ORDER BY id");
  std::vector<Entry> entries;
  for (auto rows = select.query(set_id); rows.next();) {
    const auto [blob, revises] = rows.as<sqlite::Blob, bool>();
    if (blob.size() % sizeof(Entry) != 0) throw_damaged();
    entries.clear();
    sqlite::append_records(blob, entries);
    visit(entries, revises);
  }
}

}  // namespace

EntryStore::EntryStore(sqlite::Database& database, std::int64_t set_id, std::size_t table_bytes, bool journal)
    : database_(database),
      set_id_(set_id),
      journal_(journal),
      append_journal_(
          database.prepare("INSERT INTO seen_journal (set_id, revises, entries) VALUES (?, ?, ?)")),
      table_(table_bytes),
      runs_(database, set_id) {
  replay(database, set_id, [this](std::span<const Entry> entries, bool revises) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i + lookahead < entries.size()) prefetch(entries[i + lookahead].key);
      table_.put(entries[i]);
    }
    journaled_ += entries.size();
    revises_ |= revises;
  });
}

Tag EntryStore::read_tag(sqlite::Database& database, std::int64_t set_id, const Fingerprint& key) {
  Tag tag = absent;
  replay(database, set_id, [&](std::span<const Entry> entries, bool /*revises*/) {
    for (const Entry& entry : entries) {
      if (entry.key == key) tag = entry.tag;
    }
  });
  Probe probe{key, 0};
  Runs(database, set_id, shard_of(key)).find({&probe, 1}, {&tag, 1});
  return tag;
}

void EntryStore::flush() {
  // The journal's length decides, not the table's: one key can be added and forgotten without end.
  if (journaled_ + pending_.size() >= table_.limit()) {
    spill();
    table_.clear();
    return;
  }
  for (std::span<const Entry> left = pending_; journal_ && !left.empty();) {
    const auto row = left.first(std::min(row_entries, left.size()));
    append_journal_.run(set_id_, revises_, std::as_bytes(row));
    left = left.subspan(row.size());
  }
  journaled_ += pending_.size();
  pending_.clear();
}

void EntryStore::shrink() {
  spill();
  table_.release();
  pending_.shrink_to_fit();
}

void EntryStore::spill() {
  // The journal goes first, so that the runs reuse its pages.
  database_.prepare("DELETE FROM seen_journal WHERE set_id = ?").run(set_id_);
  for (std::size_t shard = 0; shard < shard_count; ++shard)
    runs_.append(shard, table_.sorted(shard), revises_);
  pending_.clear();
  journaled_ = 0;
  revises_ = false;
}

void EntryStore::scan(std::size_t shard, const std::function<void(std::span<const Entry>)>& visit) {
  runs_.scan(shard, visit);
  visit(table_.sorted(shard));
}

}  // namespace forager::seen
