// Reads a cluster's whole crawl, from any machine that can reach its database.
#pragma once

#include <memory>

#include "storage/cluster/database.hpp"
#include "storage/crawl/backend.hpp"

namespace forager::cluster {

// Throws Error if the database holds no such crawl. After a lost connection, the next call connects again.
std::unique_ptr<RowSource> open_source(const Address& address);

}  // namespace forager::cluster
