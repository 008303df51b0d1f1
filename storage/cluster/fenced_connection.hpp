// The connection through which a node writes. Its transactions open only when there is something to write,
// hold the lease against takeover while they last, and commit only while it has not expired.
#pragma once

#include <cstdint>

#include "storage/cluster/database.hpp"

namespace forager::cluster {

class FencedConnection {
 public:
  FencedConnection(const Address& address, std::int64_t epoch);

  postgres::Connection& for_reading() { return connection_; }
  postgres::Connection& for_writing();
  bool has_written() const { return connection_.in_transaction(); }

  // `idle` says that the node has nothing left to do as of this commit.
  void commit(bool idle);

 private:
  postgres::Connection connection_;
  std::int64_t epoch_;
};

}  // namespace forager::cluster
