// The third tier and the truth: a log-structured map from fingerprints to tags. New entries go to a table in
// memory and to a journal that can rebuild it; a full table becomes one sorted run for each shard.
// Store thread only; writes need an open transaction.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "storage/seen/entry_table.hpp"
#include "storage/seen/runs.hpp"

namespace forager::seen {

class EntryStore {
 public:
  // Replays the journal.
  EntryStore(sqlite::Database& database, std::int64_t set_id, std::size_t table_bytes, bool journal);

  // One key's newest tag, or `absent`, without loading the set.
  static Tag read_tag(sqlite::Database& database, std::int64_t set_id, const Fingerprint& key);

  // A batch is looked up in two steps, so that each of its keys sees the puts of those before it.
  // First: for each key that `wanted` selects and the table lacks, its tag in the runs, else `absent`.
  template <typename Predicate>
  std::vector<Tag> search_runs(std::span<const Fingerprint> keys, Predicate wanted) {
    std::vector<Tag> tags(keys.size(), absent);
    if (runs_.empty()) return tags;
    std::vector<Probe> probes;
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
      if (i + lookahead < keys.size() && wanted(i + lookahead)) prefetch(keys[i + lookahead]);
      if (wanted(i) && table_.find(keys[i]) == absent) probes.push_back({keys[i], i});
    }
    runs_.find(probes, tags);
    return tags;
  }
  // Second: the key's newest tag, given what the first step found.
  Tag newest(const Fingerprint& key, Tag in_runs) const {
    const Tag tag = table_.find(key);
    return tag == absent ? in_runs : tag;
  }
  [[gnu::always_inline]] void prefetch(const Fingerprint& key) const { table_.prefetch(key); }

  // `revises` says that the key has an entry already.
  void put(const Entry& entry, bool revises) {
    table_.put(entry);
    pending_.push_back(entry);
    revises_ |= revises;
  }

  // Journals what was put, or turns the table into runs if it is full.
  void flush();
  // Turns the table into runs and gives its memory back.
  void shrink();

  // Visits a shard's entries, dead and overridden ones included.
  void scan(std::size_t shard, const std::function<void(std::span<const Entry>)>& visit);
  // How many that is, in all shards.
  std::size_t entries() const { return runs_.entries() + table_.size(); }

  Runs& runs() { return runs_; }
  std::size_t memory_bytes() const { return table_.bytes() + runs_.memory_bytes(); }

 private:
  void spill();

  sqlite::Database& database_;
  std::int64_t set_id_;
  bool journal_;
  sqlite::Statement append_journal_;
  EntryTable table_;
  Runs runs_;
  std::vector<Entry> pending_;
  std::size_t journaled_ = 0;
  bool revises_ = false;
};

}  // namespace forager::seen
