#include "storage/cluster/fenced_connection.hpp"

#include <fmt/core.h>

namespace forager::cluster {
namespace {

void require_lease(std::int64_t rows) {
  if (rows == 0) throw postgres::Unavailable("this node's lease has ended, so its last work is given up");
}

}  // namespace

FencedConnection::FencedConnection(const Address& address, std::int64_t epoch)
    : connection_(connect(address, fmt::format("epoch {}", epoch))), epoch_(epoch) {}

postgres::Connection& FencedConnection::for_writing() {
  if (!has_written()) {
    connection_.execute("BEGIN");
    // This lock lets the lease be renewed, and not deleted.
    require_lease(connection_.query("SELECT FROM leases WHERE epoch = $1 FOR KEY SHARE", {epoch_}));
  }
  return connection_;
}

void FencedConnection::commit(bool idle) {
  static const std::string fence =
      fmt::format("UPDATE leases SET idle = $1 != 0 WHERE epoch = $2 AND expires > {}", clock_sql);
  require_lease(for_writing().query(fence, {idle, epoch_}));
  connection_.execute("COMMIT");
}

}  // namespace forager::cluster
