#include "crawler/engine/open_reader.hpp"

#include "storage/cluster/cluster_source.hpp"

namespace forager {

cluster::Address cluster_address(const Settings& settings) {
  return {settings.cluster.url, settings.cluster.name, settings.cluster.lease};
}

bool may_have_crawl(const Settings& settings) {
  return !settings.cluster.url.empty() || CrawlReader::exists(settings.data_dir);
}

CrawlReader open_reader(const Settings& settings) {
  if (settings.cluster.url.empty()) return CrawlReader(settings.data_dir);
  return CrawlReader(cluster::open_source(cluster_address(settings)));
}

}  // namespace forager
