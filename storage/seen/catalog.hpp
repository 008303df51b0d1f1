// The seen_* tables, and the row in seen_sets that describes each set.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "storage/seen/fingerprint.hpp"
#include "storage/seen/seen_stats.hpp"
#include "storage/sqlite/database.hpp"

namespace forager::seen {

struct SetRecord {
  std::int64_t id = 0;
  std::uint64_t seed = 0;
  // Keys with a lesser tag have expired.
  Tag floor = 0;
  SeenStats stats;
};

std::optional<SetRecord> read_record(sqlite::Database& database, std::string_view name);
// Creates the tables and the set if need be.
SetRecord open_record(sqlite::Database& database, std::string_view name);
void write_record(sqlite::Database& database, const SetRecord& record);
// Deletes all that the set has in every table.
void delete_set(sqlite::Database& database, std::int64_t id);

// Fills in the figures that follow from the others.
void derive_totals(SeenStats& stats);

[[noreturn]] void throw_damaged();

// Makes the statements in its scope atomic: within the open transaction, or else in one of its own.
class [[nodiscard]] Atomically {
 public:
  explicit Atomically(sqlite::Database& database) {
    if (!database.in_transaction()) own_.emplace(database);
  }
  void done() {
    if (own_) own_->commit();
  }

 private:
  std::optional<sqlite::Transaction> own_;
};

}  // namespace forager::seen
