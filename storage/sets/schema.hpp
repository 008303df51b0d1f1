// The tables of sets.db. Private to storage/sets.
#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

#include "storage/sets/key_info.hpp"
#include "storage/sqlite/database.hpp"

namespace forager::sets {

std::filesystem::path database_path(const std::filesystem::path& folder);
sqlite::Database open_database(const std::filesystem::path& folder, sqlite::Access access);
sqlite::Database temporary_database();
// Throws Error, and writes nothing, if the database has a later one.
void record_key_version(sqlite::Database& database, const std::filesystem::path& folder,
                        std::int64_t version);

// Every row of the names table with its id, and with the statistics of its last commit.
std::vector<std::pair<std::int64_t, KeyInfo>> read_names(sqlite::Database& database);
// Writes the row, or adds one if `id` is 0. Returns its id.
std::int64_t write_name(sqlite::Database& database, std::int64_t id, const KeyInfo& info);

}  // namespace forager::sets
