// Finds the crawl that the settings name: the cluster's if there is one, or else the data folder's.
#pragma once

#include "config/settings.hpp"
#include "storage/cluster/database.hpp"
#include "storage/crawl/crawl_reader.hpp"

namespace forager {

cluster::Address cluster_address(const Settings& settings);

// True for a cluster without asking it.
bool may_have_crawl(const Settings& settings);
// Throws Error if there is no such crawl.
CrawlReader open_reader(const Settings& settings);

}  // namespace forager
