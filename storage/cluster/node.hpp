// This process as a member of a cluster's crawl. A node is known by its folder, which holds its WARC files
// and a random identity, so it is the same node after a restart.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "storage/cluster/database.hpp"
#include "storage/crawl/shard.hpp"
#include "storage/sqlite/folder_lock.hpp"

namespace forager::cluster {

// Bytes for the owner of each shard. Forager has no protocol between nodes: these go through the inbox table.
using Mail = std::map<Shard, std::string>;

// Adds the mail to the inbox, in the connection's transaction.
void deliver(postgres::Connection& connection, const Mail& mail);

class Node {
 public:
  // Creates the crawl if it is the first. Throws UsageError, naming each difference, if the crawl was made
  // with other `rules`.
  Node(Address address, const std::filesystem::path& folder, const std::map<std::string, std::string>& rules);

  const Address& address() const { return address_; }
  std::int64_t id() const { return id_; }
  Keyer keyer() const { return {seed_, true}; }

  // Adds seeds, and with them reopens a crawl that had finished. From any thread.
  void post(const Mail& mail);

 private:
  Address address_;
  FolderLock lock_;
  std::int64_t id_ = 0;
  std::uint64_t seed_ = 0;
  std::mutex mutex_;
  std::optional<postgres::Connection> connection_;
};

}  // namespace forager::cluster
