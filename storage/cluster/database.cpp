#include "storage/cluster/database.hpp"

#include <algorithm>
#include <array>
#include <random>

#include <fmt/core.h>

#include "base/ascii.hpp"
#include "storage/crawl/shard.hpp"
#include "storage/crawl/tables.hpp"

namespace forager::cluster {
namespace {

constexpr std::int64_t format_version = 1;
constexpr std::size_t longest_name = 32;

// The tables that only a cluster has. The others are in storage/crawl/tables.cpp.
constexpr std::string_view cluster_tables = R"(
CREATE TABLE crawl(version integer, seed bigint, began bigint, finished boolean);
CREATE TABLE rules(name text PRIMARY KEY, value bytea);
CREATE TABLE nodes(id serial PRIMARY KEY, identity bigint UNIQUE, name bytea, last_capture bigint DEFAULT 0);
CREATE TABLE leases(
  epoch bigserial PRIMARY KEY, node integer, expires bigint, idle boolean DEFAULT false, pages bigint DEFAULT 0);
CREATE TABLE shards(
  shard integer PRIMARY KEY, epoch bigint REFERENCES leases ON DELETE SET NULL,
  last_url bigint DEFAULT 0, last_host bigint DEFAULT 0, last_position bigint DEFAULT 0);
CREATE TABLE inbox(shard integer, id bigserial, parcels bytea, PRIMARY KEY(shard, id));
ALTER TABLE inbox ALTER parcels SET STORAGE EXTERNAL;
CREATE TABLE seen(shard integer, low integer, high bigint, id bigint, PRIMARY KEY(shard, high, low));
)";

std::string schema_of(const Address& address) {
  const auto fits = [](char c) { return ascii::is_alpha(c) || ascii::is_digit(c) || c == '_' || c == '-'; };
  if (address.name.empty() || address.name.size() > longest_name ||
      !std::ranges::all_of(address.name, fits)) {
    throw UsageError(fmt::format("cluster.name must be 1 to {} letters, digits, - or _", longest_name));
  }
  return fmt::format("\"forager_{}\"", address.name);
}

std::string create_table(const TableShape& shape) {
  static constexpr std::array types{"smallint", "integer", "bigint", "text COLLATE \"C\"", "bytea"};
  std::string sql = fmt::format("CREATE TABLE {}(", shape.name);
  for (const Column& column : shape.columns)
    sql += fmt::format("\"{}\" {}, ", column.name, types.at(column.type));
  return sql + fmt::format("PRIMARY KEY({}));", column_list(shape.key()));
}

}  // namespace

std::string application_name(const Address& address, std::string_view role) {
  return fmt::format("forager {} {}", address.name, role);
}

postgres::Connection connect(const Address& address, std::string_view role) {
  const std::string schema = schema_of(address);
  postgres::Connection connection(address.url, application_name(address, role), address.lease);
  // Plans are made once, often while the tables are tiny, and must stay good when they are huge: every
  // statement here means to walk an index. The timeout frees the locks of a node that has frozen.
  connection.execute(fmt::format(
      "SET search_path = {}; SET enable_seqscan = off; SET enable_bitmapscan = off;"
      "SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_material = off;"
      "SET jit = off; SET plan_cache_mode = force_generic_plan; SET statement_timeout = 0;"
      "SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = {}",
      schema, address.lease.count()));
  return connection;
}

bool has_crawl(postgres::Connection& connection) {
  if (!connection.value<bool>("SELECT to_regclass('crawl') IS NOT NULL")) return false;
  if (const auto version = connection.value<std::int64_t>("SELECT version FROM crawl");
      version > format_version) {
    throw Error(fmt::format("the cluster's crawl has format {}, and this Forager reads up to {}; upgrade it",
                            version, format_version));
  }
  return true;
}

void create_crawl_if_missing(postgres::Connection& connection, const Address& address) {
  // Held by the connection rather than a transaction, so that the check below sees the winner's tables.
  connection.execute("SELECT pg_advisory_lock(hashtext('forager'))");
  if (!has_crawl(connection)) {
    std::string sql = fmt::format("BEGIN; CREATE SCHEMA IF NOT EXISTS {};", schema_of(address));
    for (std::size_t table = 0; table < table_count; ++table)
      sql += create_table(shape_of(static_cast<Table>(table)));
    std::random_device entropy;
    connection.execute(
        fmt::format("{}{}{} INSERT INTO shards(shard) SELECT generate_series(0, {});"
                    "INSERT INTO crawl VALUES({}, {}, 0, true); COMMIT",
                    sql, crawl_indexes, cluster_tables, shard_count - 1, format_version,
                    std::uniform_int_distribution<std::int64_t>()(entropy)));
  }
  connection.execute("SELECT pg_advisory_unlock(hashtext('forager'))");
}

}  // namespace forager::cluster
